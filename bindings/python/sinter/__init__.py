"""NumPy's arrays, recorded lazily and fused into OpenCL kernels. This is an Array API namespace."""

# What has to do with no array's elements is NumPy's own.
from numpy import (  # isort: skip
    bool as bool,
    bool_ as bool_,
    complex64 as complex64,
    complex128 as complex128,
    complexfloating as complexfloating,
    double as double,
    dtype as dtype,
    e as e,
    errstate as errstate,
    euler_gamma as euler_gamma,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    floating as floating,
    generic as generic,
    get_printoptions as get_printoptions,
    inexact as inexact,
    inf as inf,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    int_ as int_,
    integer as integer,
    intp as intp,
    isdtype as isdtype,
    isscalar as isscalar,
    issubdtype as issubdtype,
    nan as nan,
    ndindex as ndindex,
    newaxis as newaxis,
    number as number,
    pi as pi,
    printoptions as printoptions,
    promote_types as promote_types,
    s_ as s_,
    set_printoptions as set_printoptions,
    seterr as seterr,
    signedinteger as signedinteger,
    single as single,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
    unsignedinteger as unsignedinteger,
)

from sinter import (
    fft as fft,
    image as image,
    lib as lib,
    linalg as linalg,
    ndimage as ndimage,
    random as random,
    testing as testing,
)
from sinter._array import (
    Array as Array,
    copyto as copyto,
    from_dlpack as from_dlpack,
    frombuffer as frombuffer,
    fromiter as fromiter,
    ndenumerate as ndenumerate,
    ndim as ndim,
    shape as shape,
    size as size,
)
from sinter._core import (
    Device as Device,
    __version__ as __version__,
    current_device as current_device,
    devices as devices,
)
from sinter._derivatives import grad as grad, jvp as jvp, value_and_grad as value_and_grad, vjp as vjp
from sinter._errors import (
    AxisError as AxisError,
    BuildError as BuildError,
    DeviceError as DeviceError,
    Error as Error,
    FileError as FileError,
    LinAlgError as LinAlgError,
    OutOfMemory as OutOfMemory,
    ShapeError as ShapeError,
)
from sinter._files import (
    load as load,
    save as save,
    savetxt as savetxt,
    savez as savez,
    savez_compressed as savez_compressed,
)
from sinter._functions import *  # noqa: F403
from sinter._grids import (
    apply_along_axis as apply_along_axis,
    c_ as c_,
    fromfunction as fromfunction,
    ix_ as ix_,
    mgrid as mgrid,
    ogrid as ogrid,
    r_ as r_,
)
from sinter._loops import fori_loop as fori_loop, scan as scan, while_loop as while_loop
from sinter._modes import default_device as default_device, fast_math as fast_math, stats as stats, unfused as unfused
from sinter._opencl import elementwise as elementwise, reduction as reduction
from sinter._sobol import Sobol as Sobol
from sinter._types import (
    Info as __array_namespace_info__,  # noqa: F401
    can_cast as can_cast,
    finfo as finfo,
    iinfo as iinfo,
    iscomplexobj as iscomplexobj,
    isrealobj as isrealobj,
    result_type as result_type,
)

__array_api_version__ = "2024.12"
ndarray = Array
