"""The last line of each report."""


def verdict(target, is_met):
    print(f"  target: {target}: {'met' if is_met else 'MISSED'}\n")
    return is_met
