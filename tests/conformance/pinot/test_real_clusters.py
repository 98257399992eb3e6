"""A scenario with `zookeeper:` clusters, run live."""

import subprocess
from pathlib import Path

from conformance.pinot.clusters import Cluster, Role
from conformance.pinot.relay import READS, ZooKeeperRelay
from support.programs import environment


def test_a_scenario_runs_against_real_clusters_through_partitions_and_writes_nothing(
    east: Cluster, west: Cluster, pinot: Role, tmp_path: Path
) -> None:
    for number, cluster in enumerate((east, west), 1):
        cluster.controller.add_table(f"visits_{cluster.name}")
        cluster.controller.upload_ids(f"visits_{cluster.name}", number)
    east.controller.add_logical_table("visits", {"visits_east": False, "visits_west": True})
    with ZooKeeperRelay(east.zookeeper) as first, ZooKeeperRelay(west.zookeeper) as second:
        text = Path(__file__).with_name("real-clusters.yaml").read_text()
        text = text.replace("east-zk:2181", first.address).replace("west-zk:2181", second.address)
        (tmp_path / "real.yaml").write_text(text)
        command = ["cuvee", "run", "--live", str(tmp_path / "real.yaml")]
        subprocess.run(command, env=environment(), timeout=300, check=True)
    assert {*first.operations, *second.operations} <= READS
