"""Draws the Mandelbrot set with a kernel built by llvmlite, and checks it against NumPy.

    python3 mandelbrot.py      with NumPy and llvmlite installed, and Kiln's bin folder on PATH
"""

import argparse
import sys

import kiln
import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

ROWS, COLUMNS, LIMIT = 24, 78, 60
SHADES = " .:-=+*#%@"


def build_kernel() -> str:
    """escape(c, steps, limit) counts the steps of z = z * z + c until z leaves the circle."""
    real, i32, i64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
    module = ir.Module("mandelbrot")
    global_id = ir.Function(module, ir.FunctionType(i64, [i32]), "kiln_global_id")

    # With no function marked as a kernel, each that returns void is one.
    parameters = [ir.LiteralStructType([real, real]).as_pointer(), i32.as_pointer(), i32]
    kernel = ir.Function(module, ir.FunctionType(ir.VoidType(), parameters), "escape")
    points, results, limit = kernel.args
    entry, test, step, done = map(kernel.append_basic_block, ["entry", "test", "step", "done"])

    b = ir.IRBuilder(entry)
    i = b.call(global_id, [i32(0)])
    c = b.load(b.gep(points, [i]))
    b.branch(test)

    b.position_at_end(test)
    x, y, steps = b.phi(real), b.phi(real), b.phi(i32)
    xx, yy = b.fmul(x, x), b.fmul(y, y)
    inside = b.fcmp_ordered("<=", b.fadd(xx, yy), real(4))
    b.cbranch(b.and_(inside, b.icmp_signed("<", steps, limit)), step, done)

    b.position_at_end(step)
    for phi, following in [
        (x, b.fadd(b.fsub(xx, yy), b.extract_value(c, 0))),
        (y, b.fadd(b.fmul(b.fadd(x, x), y), b.extract_value(c, 1))),
        (steps, b.add(steps, i32(1))),
    ]:
        phi.add_incoming(phi.type(0), entry)
        phi.add_incoming(following, step)
    b.branch(test)

    b.position_at_end(done)
    b.store(steps, b.gep(results, [i]))
    b.ret_void()
    return str(module)


def escape_on_device(points: NDArray[np.complex128]) -> NDArray[np.int32]:
    queue = kiln.Queue()
    kernel = kiln.Kernel(build_kernel(), "escape")
    steps = kiln.Array(queue, points.shape, np.int32)
    queue.launch(kernel, (points.size,), queue.upload(points), steps, np.int32(LIMIT))
    return steps.download()


def escape_in_numpy(points: NDArray[np.complex128]) -> NDArray[np.int32]:
    x, y = np.zeros((2, *points.shape))
    steps = np.zeros(points.shape, np.int32)
    for _ in range(LIMIT):
        inside = x * x + y * y <= 4
        steps += inside
        x, y = np.where(inside, [x * x - y * y + points.real, (x + x) * y + points.imag], [x, y])
    return steps


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    across, down = np.meshgrid(np.linspace(-2.1, 0.7, COLUMNS), np.linspace(-1.15, 1.15, ROWS))
    points = across + 1j * down
    try:
        steps = escape_on_device(points)
    except kiln.Error as error:
        print(f"mandelbrot: {error}", file=sys.stderr)
        return 1
    for row in np.sqrt(steps / LIMIT) * (len(SHADES) - 1):
        print("".join(SHADES[int(shade)] for shade in row))

    # The IR allows no contraction, so every device gives NumPy's very bits.
    wrong = np.count_nonzero(steps != escape_in_numpy(points))
    print(f"mandelbrot: {wrong} wrong of {points.size}")
    return int(wrong != 0)


if __name__ == "__main__":
    sys.exit(main())
