import re
import subprocess

from support.programs import ROOT, environment, run


def test_the_shipped_scenarios_that_take_under_two_minutes_pass_live_side_by_side():
    simulated = run("cuvee", "run", ROOT / "scenarios").stdout
    files = re.findall(
        r"^ok +(\S+) \(\d+ steps?, (?:\d+m?s|1m(?:\d+s)?)\)", simulated, re.MULTILINE
    )
    assert len(files) > 0.8 * simulated.count("\nok "), simulated
    command = ["cuvee", "run", "--live", *files]
    subprocess.run(command, env=environment(), check=True, timeout=300)


def test_a_live_failure_says_how_to_repeat_it(tmp_path):
    (tmp_path / "wrong.yaml").write_text(
        "clusters: {east: }\nsteps: [{query: SELECT 1, rows: [[2]]}]"
    )
    done = run("cuvee", "run", "--live", tmp_path / "wrong.yaml")
    assert done.returncode == 1
    assert f"cuvee run --live {tmp_path}/wrong.yaml" in done.stdout
