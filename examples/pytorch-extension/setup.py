"""An ordinary PyTorch extension. `cuseal wheel examples/pytorch-extension` builds it as it is."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="relu",
    version="1.0",
    packages=["relu"],
    ext_modules=[CUDAExtension("relu._C", ["csrc/module.cpp", "csrc/relu.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
