"""Runs a two-node Ray cluster on loopback and prints its address. A line on standard input kills the second node.

Run it with the environment that the `cluster` fixture sets.
"""

import sys

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False, "no_monitor": True})
    second = cluster.add_node(**node)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        print("killed", flush=True)
