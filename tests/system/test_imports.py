from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other():
    """import-linter's contracts do not see a cycle between a package's `__init__` and its own modules."""
    graph = grimp.build_graph("evalsql", cache_dir=None)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()
