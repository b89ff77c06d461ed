from pathlib import Path
from typing import List

from spack.package import depends_on, license, variant, version  # type: ignore
from spack_repo.builtin.build_systems.cmake import CMakePackage  # type: ignore

# Each variant sets the CMake switch RINGTRACE_WITH_<its name>.
PARTS = ("mpi", "fortran", "libdw", "otf2", "scotch", "ucx", "fuse")


class Ringtrace(CMakePackage):  # type: ignore
    """An MPI tracer. It records an unmodified program, and shows afterwards who talked to whom,
    where the time and the energy went, and what changed since the last run."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=True, description="Record MPI programs")
    variant("fortran", default=True, description="Compile the Fortran module")
    variant("libdw", default=True, description="Name the files and lines of call sites")
    variant("otf2", default=False, description="Export to OTF2")
    variant("scotch", default=False, description="Advise on the placement of ranks")
    variant("ucx", default=False, description="List UCX's transports")
    variant("fuse", default=False, description="Mount live processes as files")
    variant("gnuplot", default=True, description="Draw plots")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.18:", type="build")
    depends_on("lz4")
    depends_on("jansson")
    depends_on("hwloc@2:")
    depends_on("mpi@3:", when="+mpi")
    depends_on("elfutils", when="+libdw")
    depends_on("otf2@3:", when="+otf2")
    depends_on("scotch", when="+scotch")
    depends_on("ucx", when="+ucx")
    depends_on("libfuse@3:", when="+fuse")
    depends_on("gnuplot+cairo", type="run", when="+gnuplot")

    def cmake_args(self) -> List[str]:
        args = [self.define_from_variant(f"RINGTRACE_WITH_{part.upper()}", part) for part in PARTS]
        if self.spec.satisfies("+mpi"):
            args.append(self.define("RINGTRACE_MPICC", self.spec["mpi"].mpicc))
        return args
