import numpy as np

from trainer.encoder.packing import rounded
from trainer.encoder.student import Shape, Student, row_norms, unit_rows
from trainer.recipes.label_rounding import rounded_together


def test_neighbours_keep_their_cosines_better_than_by_plain_rounding():
    generator = np.random.default_rng(0)
    student = Student.random(Shape(meaning_width=96), np.arange(1500, dtype=np.uint32), generator)
    topics = unit_rows(generator.standard_normal((8, 96), np.float32))
    student.words[:] = 3 * (student.words + topics[np.arange(1500) % 8])
    exact = unit_rows(student.words) @ unit_rows(student.words).T
    near = (exact > 0.35) & (exact < 0.99)

    def error(words):
        rows = unit_rows(rounded(words, "ternary"))
        return np.std((rows @ rows.T - exact)[near])

    words = rounded_together(student, np.arange(1500)).words
    assert error(words) < 0.9 * error(student.words)
    assert np.allclose(rounded(words, "ternary"), words, atol=1e-5)
    assert np.allclose(row_norms(words), row_norms(student.words))
