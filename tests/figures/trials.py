"""Repeats a measure, and says whether it met its target."""

from harness import temporary_daemon


def on_new_daemons(measure, seeds, **settings):
    results = []
    for seed in seeds:
        with temporary_daemon() as daemon:
            results.append(measure(daemon.client, seed=seed, **settings))
    return results


def verdict(target, is_met):
    print(f"  target: {target}: {'met' if is_met else 'MISSED'}\n")
    return is_met
