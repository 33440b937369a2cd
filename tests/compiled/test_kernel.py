import os
import shutil
import subprocess
import sys
from pathlib import Path

import ecs_attention

USER = """
from ecs_attention.compiled.kernel import kernel
from ecs_attention.helper import value

@kernel
def answer():
    return value()
"""
HELPER = "from ecs_attention.compiled.kernel import inline\n\n@inline\ndef value():\n    return {}\n"
ASK = "from ecs_attention.user import answer; print(answer(), sum(answer.stats.cache_hits.values()))"


def package_with_helper(folder, value):
    package = folder / "ecs_attention"
    shutil.copytree(Path(ecs_attention.__file__).parent / "compiled", package / "compiled", dirs_exist_ok=True)
    (package / "__init__.py").touch()
    (package / "helper.py").write_text(HELPER.format(value))
    if not (package / "user.py").exists():
        (package / "user.py").write_text(USER)


def ask(folder, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-B", "-c", ASK], cwd=folder, env=environment, text=True).split()


def test_the_cache_is_used_until_a_helper_in_another_file_changes(tmp_path):
    package_with_helper(tmp_path, 1)
    assert [ask(tmp_path, tmp_path / "cache") for _ in range(2)] == [["1", "0"], ["1", "1"]]
    package_with_helper(tmp_path, 2)
    assert ask(tmp_path, tmp_path / "cache") == ["2", "0"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    package_with_helper(tmp_path, 7)
    (tmp_path / "file").touch()
    assert ask(tmp_path, tmp_path / "file" / "cache") == ["7", "0"]
