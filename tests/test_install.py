import os
import subprocess
import sys
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[1]
TIMEOUT_SECONDS = 600


def test_wheel_includes_notebooks_sample_and_weights(tmp_path, run_suiko):
    site_directory = tmp_path / "site"
    install_command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site_directory]
    subprocess.run([*install_command, REPOSITORY_ROOT], check=True, timeout=TIMEOUT_SECONDS)
    environment = {"PYTHONPATH": str(site_directory)}

    code = "from suiko.study.notebook_registry import NOTEBOOK_DIRECTORY; print(NOTEBOOK_DIRECTORY)"
    notebook_directory = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | environment, text=True, timeout=TIMEOUT_SECONDS
    )
    assert str(site_directory) in notebook_directory

    exit_code, _, stderr = run_suiko("study", "09", "--out", "run{1}", env=environment, cwd=tmp_path)
    assert exit_code == 0, stderr[-3000:]
    assert (tmp_path / "run{1}" / "ratings" / "rating_page.html").exists()
