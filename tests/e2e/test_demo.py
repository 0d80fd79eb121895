"""The demo shows what its captions say."""

from harness import BUILD_DIR, SOURCE_DIR, run_program


def test_the_demo():
    result = run_program(SOURCE_DIR / "demo/run", BUILD_DIR)
    assert result.returncode == 0, result
    outputs = [scene.split("\n", 2)[2] for scene in result.stdout.split("\n# ")[1:]]
    _, day, night, _, detour, explanation = outputs

    def ways(output):
        return [way for way in ("aisle-1", "hall", "yard") if way in output]

    assert [ways(day), ways(night), ways(detour)] == [["aisle-1"], ["hall"], ["yard"]]
    assert "yard" in explanation and "spill" in explanation
