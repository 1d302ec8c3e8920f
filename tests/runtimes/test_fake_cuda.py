"""The fake CUDA must not accept a call that the real bindings would refuse. None of this needs a GPU."""

import inspect
import re

import pytest

from tests.runtimes.fake_cuda import Cuda

NAMES = [name for name in dir(Cuda()) if name.startswith("cuda")]
ENUMS = [name for name in NAMES if isinstance(getattr(Cuda, name), type)]
FUNCTIONS = [name for name in NAMES if name not in ENUMS]


@pytest.fixture(scope="module")
def real():
    return pytest.importorskip("cuda.bindings.runtime", reason="cuda-python is not installed")


def documented_results(function):
    """How many values its docstring lists under Returns. Calling the real function would need a driver."""
    section = inspect.cleandoc(function.__doc__).split("Returns\n-------\n")[1].split("\nSee Also\n")[0]
    return len(re.findall(r"^(?:cudaError_t$|\w+ : )", section, re.MULTILINE))


@pytest.mark.parametrize("name", ENUMS)
def test_enum_members_have_the_real_names_and_values(real, name):
    ours = {member.name: member.value for member in getattr(Cuda, name)}
    assert ours
    assert ours == {member: getattr(getattr(real, name), member).value for member in ours}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_take_and_return_as_many_values_as_the_real_ones(real, name):
    cuda = Cuda()
    ours, theirs = getattr(cuda, name), getattr(real, name)
    parameters = inspect.signature(ours).parameters
    assert [one.kind for one in parameters.values()] == [
        one.kind for one in inspect.signature(theirs).parameters.values()
    ]
    examples = {"address": cuda.cudaMalloc(1)[1], "graph": []}
    status, *values = ours(*(examples.get(parameter, 1) for parameter in parameters))
    assert status is Cuda.cudaError_t.cudaSuccess
    assert 1 + len(values) == documented_results(theirs)


def test_device_properties_have_the_real_names(real):
    assert set(vars(Cuda().cudaGetDeviceProperties(0)[1])) <= set(dir(real.cudaDeviceProp))


@pytest.mark.parametrize(
    ("owner", "name"),
    [(Cuda(), "cudaStreamSynchronise"), (Cuda(), "anything"), (Cuda.cudaMemcpyKind, "cudaMemcpyHostToGpu")],
)
def test_an_unknown_name_is_an_error(owner, name):
    with pytest.raises(AttributeError):
        getattr(owner, name)
