"""What samples/python/kiln.py does beyond the needs of its sample."""

import unittest

import kiln
import numpy as np

# a[row][column] += scale * row
ADD_ROW = """
declare i64 @kiln_global_id(i32)
declare i64 @kiln_global_size(i32)
define void @add_row(ptr %a, i64 %scale) {
  %column = call i64 @kiln_global_id(i32 0)
  %row = call i64 @kiln_global_id(i32 1)
  %width = call i64 @kiln_global_size(i32 0)
  %start = mul i64 %row, %width
  %index = add i64 %start, %column
  %slot = getelementptr i64, ptr %a, i64 %index
  %old = load i64, ptr %slot
  %step = mul i64 %row, %scale
  %new = add i64 %old, %step
  store i64 %new, ptr %slot
  ret void
}
"""


class Binding(unittest.TestCase):
    def setUp(self) -> None:
        self.queue = kiln.Queue()
        self.kernel = kiln.Kernel(ADD_ROW, "add_row")

    def test_arrays_may_be_strided_or_empty(self) -> None:
        whole = np.arange(60, dtype=np.int64).reshape(6, 10)
        for view in whole, whole.T, whole[::-2, 1::3], whole[:0]:
            array = self.queue.upload(view)
            self.queue.launch(self.kernel, view.shape, array, np.int64(100))
            rows = np.arange(len(view))[:, np.newaxis]
            np.testing.assert_array_equal(array.download(), view + 100 * rows)

    def test_mistakes_are_explained(self) -> None:
        array = kiln.Array(self.queue, (1,), np.int64)
        with self.assertRaisesRegex(kiln.Error, r":1:8: .*expected type"):
            kiln.Kernel("define nonsense", "add_row")
        with self.assertRaisesRegex(kiln.Error, "add_column"):
            kiln.Kernel(ADD_ROW, "add_column")
        with self.assertRaisesRegex(kiln.Error, "add_row.*bytes"):
            self.queue.launch(self.kernel, (1,), array, np.int32(1))
        with self.assertRaisesRegex(TypeError, "but got int"):
            self.queue.launch(self.kernel, (1,), array, 1)  # type: ignore[arg-type]
        with self.assertRaisesRegex(ValueError, "one to three sizes"):
            self.queue.launch(self.kernel, (1, 1, 1, 1), array, np.int64(1))
        with self.assertRaisesRegex(TypeError, "type object"):
            self.queue.upload(np.array([None]))
        with self.assertRaisesRegex(kiln.Error, "bytes"):
            kiln.Array(self.queue, (1 << 30, 1 << 30), np.int8)
        with self.assertRaisesRegex(ValueError, "no array can have"):
            kiln.Array(self.queue, (1 << 40, 1 << 40), np.int8)


unittest.main()
