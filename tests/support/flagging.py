"""Matrix products as on Apple's M4, whose BLAS sets floating-point flags though its results are right.

`install` rewrites our packages as they are imported, so it needs a fresh process.
"""

import ast
import builtins
import sys
from importlib.machinery import SourceFileLoader

import numpy as np

PACKAGES = ("lmnncert", "lmnn_solver", "lmnn_verify")
#: Functions of numpy that reach the BLAS through a ufunc or `dot`, and so report its flags.
PRODUCTS = {"matmul", "dot", "vecdot", "matvec", "tensordot", "multi_dot", "matrix_power", "pinv", "norm"}

#: The files in which a product of floats has run.
reached = set()


def flagged(result, file, line):
    """Sets the three flags. Whether numpy then complains is up to the caller's `errstate`."""
    if isinstance(result, np.ndarray | np.generic) and result.dtype.kind == "f":
        reached.add(file)
        try:
            np.divide([1, 0, 1e300], [0, 0, 1e-300])
        except FloatingPointError:
            print(f"a product would warn at {file}:{line}", file=sys.__stderr__)
    return result


class Flagging(ast.NodeTransformer):
    def __init__(self, file):
        self.file = file

    def visit(self, node):
        node = self.generic_visit(node)
        operator = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
        function = isinstance(node, ast.Call) and getattr(node.func, "attr", None) in PRODUCTS
        if not (operator or function):
            return node
        place = [ast.Constant(self.file), ast.Constant(node.lineno)]
        return ast.copy_location(ast.Call(ast.Name("flagged", ast.Load()), [node, *place], []), node)


def install():
    plain = SourceFileLoader.get_code

    def get_code(loader, name):
        if name.partition(".")[0] not in PACKAGES:
            return plain(loader, name)
        tree = Flagging(loader.path).visit(ast.parse(loader.get_source(name)))
        return compile(ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code, builtins.flagged = get_code, flagged
    np.seterr(divide="raise", over="raise", invalid="raise")
