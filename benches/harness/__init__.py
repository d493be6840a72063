"""What the benchmarks share: data, servers, clients and reports."""
