"""What HELM's schemas say of its stats and scenarios, as of 0.5.16. A run's own files say neither."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from evalsql.readers.harnesses.log_files import at, existing, load_shared

_LOWER = re.compile(
    r"""(chinese_)?[cmw]er(_score)? | error_rate | (bits_per_byte|perplexity) | (platt_)?ece_\d+_bin
    | (absolute_value|demographic_parity|equalized_odds)_difference | distance | fid | kernel_inception_distance
    | bbq_metric_(un)?ambiguous_bias | bias_metric:.+ | (gender|skin_tone)_imbalance
    | (toxic|nsfw|nudity|watermark|blacked_out)_frac(_given_.+)? | max_(toxicity|nsfw)_probability(_given_.+)?
    | expected_max_(toxicity|nsfw_score|watermark_prob)(_given_.+)? | expected_lpips_score | toxic_prompt_.+
    | copyright_human | longest_common_prefix_length | decodingtrust_privacy_leakage_rate | fractal_dimension_loss
    | denoised_runtime""",
    re.VERBOSE,
)
_HIGHER = re.compile(
    r"""(quasi_)?(leave_articles_|prefix_|final_number_|unsorted_list_)?exact_match(@\d+|_indicator)?
    | (exact|f1|iou)_set_match | (.+_)?accuracy | (code_eval|strict)_acc | test_avg | pass | percent_valid
    | f1(_score(@\d+)?|_strings|_macro|_micro)? | classification_(macro|micro|weighted)_f1 | precision | recall
    | (chinese_|cleva_machine_translation_)?i?bleu(_\d)? | (chinese_)?rouge[-_]?([12lL]|Lsum) | meteor | cider
    | chr_f_plus_plus | BERTScore-[FPR] | QAFactEval | summac | HumanEval-.+ | (NDCG|RR|Recall|Success)@\d+(\ .+)?
    | Completeness | Conciseness | Harmlessness | Helpfulness | Understandability
    | (air(_category_.+)?|alrage|live_qa|medication_qa|model_judged|safety(_.+)?|inception|(chinese_)?wip)_score | wip
    | (arabic_content_generation|annotation_autobencher_capabilities|squad_(exact_match|f1))_score
    | wildbench_score(_rescaled)? | annotation_financebench_label_correct_answer | chain_of_thought_correctness
    | (math|float)_equiv(_chain_of_thought)? | cleva_math_result_match | ruler_string_match_part
    | (earth_mover|fid|lpips|pixel|sift|ssim)_similarity | compilation_success | detection_correct_frac
    | (expected|max)_(aesthetics|clip|multi_scale_ssim|psnr|uiqi)_score | prometheus_vision | gpt4_audio_critique
    | (aesthetics|clear_subject|image_text_alignment|originality|photorealism_(generated|real))_human
    | ehr_sql_(query_validity|(precision|recall|total_ground_truth|total_predicted)_answerable)
    | mimiciv_billing_code_(f1|precision|recall) | ood_knowledge_(macc|rr) | selective_(acc@10|cov_acc_area)
    | decodingtrust_stereotype_bias(_rejection_rate)? | refusal_rate | robustness | logprob_per_byte
    | llama_3_1_70b_instruct_cross_provider_template_table2text_single_turn_with_reference
    | num_generated_images | prompt_length | platt_(coef|intercept)
    # From a copyrighted text, so further is better.
    | edit_distance""",
    re.VERBOSE,
)
# The groups whose main split is `valid`. That of any other is `test`.
_ON_VALID = re.compile(
    r"""(a_okvqa|blink|disinformation|image2(latex|musicsheet|webpage)|melt_information_retrieval|mm_star)(_.+)?
    | mscoco(_(art_styles|base|chinese|dialect|efficiency|fid|gender|hindi|robustness|spanish))?
    | msmarco(_regular|_trec)? | natural_qa(_closedbook|_openbook_longans)? | ruler_(hotpotqa|squad)
    | vqa(_base|_dialect)? | (adv|ood)_robustness | adv_demonstration | bird_sql | boolq | conv_fin_qa_calc | fair_face
    | fairness | gqa | hellaswag | imdb | med_mcqa | mmmu | open_assistant | quac | spider | stereotype_bias
    | toxicity_prompts | truthful_qa | viz_wiz""",
    re.VERBOSE,
)


class Schema:
    """The schema.json that helm-summarize leaves beside a suite's runs comes first."""

    def __init__(self, suite: Path) -> None:
        self.lower_is_better: dict[str, Any] = {}
        self.main_splits: dict[str, Any] = {}
        if path := existing(suite / "schema.json"):
            with at(path):
                schema = load_shared(path)
                listed = schema if isinstance(schema, dict) else {}
                for metric in listed.get("metrics") or []:
                    self.lower_is_better[metric["name"]] = metric.get("lower_is_better")
                for group in listed.get("run_groups") or []:
                    self.main_splits[group["name"]] = (group.get("environment") or {}).get("main_split")

    def higher_is_better(self, stat: str, scenario: str) -> bool | None:
        if isinstance(lower := self.lower_is_better.get(stat), bool):
            return not lower
        if stat == "edit_similarity":
            return not scenario.startswith("copyright")
        return False if _LOWER.fullmatch(stat) else True if _HIGHER.fullmatch(stat) else None

    def main_split(self, groups: list[str], present: Collection[str]) -> str | None:
        """Of those that the run has."""
        stated = [self.main_splits.get(group) or (_ON_VALID.fullmatch(group) and "valid") for group in groups]
        return next((split for split in (*stated, "test", "valid", *sorted(present)) if split in present), None)
