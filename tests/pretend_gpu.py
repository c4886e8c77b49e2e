"""An Apple GPU played by the CPU. It refuses what torch's MPS backend refuses."""

import weakref
from types import SimpleNamespace
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

MPS = torch.device("mps")
_MAY_MIX = {"copy_", "__getitem__", "__set__", "_has_compatible_shallow_copy_type"}
_storages = weakref.WeakSet()  # cached tensors outlive a test


class PretendGpu(TorchFunctionMode):
    """A tensor is on it if its storage is, so that views and parameters' data follow."""

    def __init__(self):
        super().__init__()
        self.steps = 0
        self._found = patch.multiple(
            "torch.accelerator",
            current_accelerator=lambda **_: MPS,
            # Optimisers ask it whether a graph is being captured, which MPS never does.
            current_stream=lambda: SimpleNamespace(is_capturing=lambda: False),
        )

    def __enter__(self):
        self._found.start()
        return super().__enter__()

    def __exit__(self, *error):
        self._found.stop()
        return super().__exit__(*error)

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = dict(options or {}), function.__name__
        tensors = [x for x in tree_leaves((arguments, options)) if isinstance(x, Tensor)]
        there = any(map(self._holds, tensors))
        if name == "__get__" and there:
            played = {"device": MPS, "is_cpu": False, "is_mps": True}
            if (attribute := function.__self__.__name__) in played:
                return played[attribute]
        if name in ("to", "cpu"):
            return self._moved(name, *arguments, **options)
        if there:
            self._check(name, arguments, tensors)
        if options.get("device") is not None:
            there, options["device"] = torch.device(options["device"]).type == "mps", "cpu"
        self.steps += there and name == "backward"
        result = function(*arguments, **options)
        return self._placed(result) if there and name not in ("copy_", "__set__") else result

    def _check(self, name, arguments, tensors):
        assert name not in ("numpy", "__array__"), "numpy cannot read a GPU's memory"
        strays = [each for each in tensors if each.ndim and not self._holds(each)]
        assert name in _MAY_MIX or not strays, f"{name} mixes the CPU's tensors with the GPU's"
        assert name != "__getitem__" or self._holds(arguments[0]), "the GPU indexes the CPU"
        assert name != "random_" or arguments[1:] != (-(1 << 63), None), "MPS cannot draw 64 bits"

    def _moved(self, name, tensor, *arguments, **options):
        given = [*arguments, *options.values(), *["cpu"] * (name == "cpu")]
        kinds = [x.dtype if isinstance(x, Tensor) else x for x in given]
        kind = next((x for x in kinds if isinstance(x, torch.dtype)), None)
        there = self._holds(next((x for x in given if isinstance(x, Tensor)), tensor))
        for device in (x for x in given if isinstance(x, str | torch.device)):
            there = torch.device(device).type == "mps"
        layout = options.get("memory_format", torch.preserve_format)
        result = tensor.to(dtype=kind, copy=there != self._holds(tensor), memory_format=layout)
        return self._placed(result) if there else result

    def _placed(self, result):
        for tensor in (x for x in tree_leaves(result) if isinstance(x, Tensor)):
            assert tensor.dtype not in (torch.float64, torch.complex128), "MPS has no doubles"
            _storages.add(tensor.untyped_storage())
        return result

    def _holds(self, tensor):
        return tensor.untyped_storage() in _storages
