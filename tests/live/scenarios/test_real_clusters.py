"""Clusters that a scenario names by `zookeeper:`. Another process plays the real one."""

import pytest

from support.programs import run


@pytest.fixture
def scenario(sample, tmp_path):
    def write(*steps):
        file = tmp_path / "real.yaml"
        file.write_text(
            f"""
config: {{zk.client.session.timeout.ms: 4000}}
defaults:
  options: {{enableMultiClusterRouting: true, timeoutMs: 1000}}
clusters:
  planned:
    tables:
      sales_planned: {{columns: {{revenue: LONG}}, rows: [[1]]}}
  east: {{zookeeper: "{sample["EAST_ZK"]}"}}
logical_tables:
  sales: [sales_planned, sales_east]
steps: [{", ".join(steps)}]
"""
        )
        return file

    return write


def test_faults_cut_the_links_to_a_real_zookeeper_and_to_real_servers(sample, scenario):
    [[most]] = sample.ask("SELECT MAX(revenue) FROM sales_east").rows
    query = "query: SELECT MAX(revenue) FROM sales, within: 15s"
    file = scenario(
        f"{{{query}, rows: [[{most}]]}}",
        "{fault: refuse planned east/servers}",
        f"{{{query}, rows: [[1]], errors: [425, 427]}}",
        "{fault: partition planned east}",
        f"{{{query}, rows: [[1]], errors: [510]}}",
        "{fault: heal}",
        f"{{{query}, rows: [[{most}]]}}",
    )
    done = run("cuvee", "run", "--live", file)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "step",
    [
        "{fault: crash east}",
        "{fault: slow east/servers 1s}",
        "{fault: expire planned east}",
        "{fault: offline east/sales_east}",
        "{load: east/sales_east, rows: [[1]]}",
        "{rebalance: east/sales_east}",
        "{znode: east/CONFIGS, data: x}",
    ],
)
def test_a_step_that_would_change_a_real_cluster_is_refused(scenario, step):
    done = run("cuvee", "run", "--live", scenario(step))
    assert done.returncode == 2
    assert "east is a real cluster" in done.stdout + done.stderr


def test_a_fault_on_links_that_are_not_ours_is_refused(scenario):
    done = run("cuvee", "run", "--live", scenario("{fault: partition east/zk east/servers}"))
    assert done.returncode == 2
    assert "no link between" in done.stdout + done.stderr


@pytest.mark.parametrize("command", ["run", "explore"])
def test_a_real_cluster_cannot_be_simulated(scenario, command):
    done = run("cuvee", command, scenario())
    assert done.returncode == 2
    assert "cannot be simulated" in done.stdout + done.stderr
