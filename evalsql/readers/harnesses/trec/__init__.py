"""trec_eval and ir_measures."""

import re

from evalsql.readers.harnesses.head import Head

# The measures of trec_eval 10 and of ir_measures 0.4, by which way is better. Parameters follow a name.
LOWER = re.compile(r"(unj|Runj|rbp_resid|num_nonrel_judged_ret|num_nonjudged_ret)(_.+)?")
NEITHER = re.compile(r"num_(q|rel|ret)|prefs_num_prefs_poss|NumQ|NumRet|NumRel(\(.+\))?")
_OF_TREC_EVAL = (
    r"(11pt_avg|G|P|Rndcg|Rprec|binG|bpref|gm_bpref|gm_map|infAP|iprec_at_recall|map|ndcg|num_rel_ret|prefs|rbp|recall"
    r"|recip_rank|relative_P|set|success|utility|yaap)(_.+)?"
)
_OF_IR_MEASURES = (
    r"(Accuracy|AP|AP_IA|BPM|Bpref|Compat|n?ERR(_IA)?|INS[TQ]|IPrec|Judged|NERR\d+|n?NRBP|Num(Q|Rel|Ret)|P|P_IA|R|RBP|RR"
    r"|Rprec|SDCG|Set(AP|F|P|R)|StRecall|Success|alpha_n?DCG|infAP|nDCG)(\(.+\))?(@[\d.]+)?"
)
KNOWN = re.compile(f"{_OF_TREC_EVAL}|{_OF_IR_MEASURES}")
# trec_eval pads a name to this width.
_WIDTH = 22
_NUMBER = r"-?\d+(\.\d+)?(e-?\d+)?|nan"


def is_measure_first(first: str, second: str) -> bool:
    """trec_eval puts the measure first, and ir_measures the query."""
    is_long_name = len(first) >= _WIDTH and bool(KNOWN.fullmatch(first) or LOWER.fullmatch(first))
    return first.endswith(" ") or second == "all" or (is_long_name and not re.fullmatch(_OF_IR_MEASURES, second))


def wrote(head: Head) -> bool:
    if head.line.count(b"\t") != 2:
        return head.record.keys() == {"query_id", "measure", "value"}
    first, second, value = head.line.decode(errors="replace").rstrip("\r\n").split("\t")
    if not re.fullmatch(r"\S+ *", first):
        # ir_measures takes any text for a query's id.
        return bool(re.fullmatch(_OF_IR_MEASURES, second) and re.fullmatch(_NUMBER, value))
    if first.endswith(" "):
        return bool(re.fullmatch(r"\S+\t\S+", f"{second}\t{value}"))
    is_named = re.fullmatch(_OF_IR_MEASURES, second) or (len(first) >= _WIDTH and is_measure_first(first, second))
    # By default ir_measures writes four decimals, which gives away a measure of the user's own.
    return bool(
        re.fullmatch(_NUMBER, value) if is_named else re.fullmatch(r"[A-Za-z].*\t-?\d+\.\d{4,}", f"{second}\t{value}")
    )
