"""The demo shows what its captions say."""

from harness import BUILD_DIR, SOURCE_DIR, run_program


def test_the_demo():
    result = run_program(SOURCE_DIR / "demo/run", BUILD_DIR)
    assert result.returncode == 0, result
    outputs = [scene.split("\n", 2)[2] for scene in result.stdout.split("\n# ")[1:]]
    _, afternoon, morning, explanation, _, detour, report = outputs

    def way(output):
        return output.split(" -> ")[1]

    assert [way(afternoon), way(morning), way(detour)] == ["hall", "aisle-1", "yard"]
    assert "nine in ten" in morning
    assert "beat 'hall', which is slow at this time" in explanation
    assert "08-10 h" in report and "fails more" in report
