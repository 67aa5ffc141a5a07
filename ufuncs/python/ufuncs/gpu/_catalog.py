"""The functions of the catalog whose arguments are those of a ufunc in NumPy or SciPy too."""

from .. import _native
from ._ufunc import ufunc

# Arithmetic
add = ufunc(_native.add)
subtract = ufunc(_native.subtract)
multiply = ufunc(_native.multiply)
divide = true_divide = ufunc(_native.divide)
negative = ufunc(_native.negative)
positive = ufunc(_native.positive)
reciprocal = ufunc(_native.reciprocal)
square = ufunc(_native.square)
absolute = abs = ufunc(_native.absolute)
fabs = ufunc(_native.fabs)
sign = ufunc(_native.sign)
heaviside = ufunc(_native.heaviside)

# Division
floor_divide = ufunc(_native.floor_divide)
remainder = mod = ufunc(_native.remainder)
divmod = ufunc(_native.divmod)
fmod = ufunc(_native.fmod)
gcd = ufunc(_native.gcd)
lcm = ufunc(_native.lcm)

# Powers
power = pow = ufunc(_native.power)
float_power = ufunc(_native.float_power)
sqrt = ufunc(_native.sqrt)
rsqrt = ufunc(_native.rsqrt)
cbrt = ufunc(_native.cbrt)
hypot = ufunc(_native.hypot)

# Exponential
exp = ufunc(_native.exp)
exp2 = ufunc(_native.exp2)
expm1 = ufunc(_native.expm1)
log = ufunc(_native.log)
log2 = ufunc(_native.log2)
log10 = ufunc(_native.log10)
log1p = ufunc(_native.log1p)
logaddexp = ufunc(_native.logaddexp)
logaddexp2 = ufunc(_native.logaddexp2)

# Trigonometric
sin = ufunc(_native.sin)
cos = ufunc(_native.cos)
tan = ufunc(_native.tan)
arcsin = asin = ufunc(_native.arcsin)
arccos = acos = ufunc(_native.arccos)
arctan = atan = ufunc(_native.arctan)
arctan2 = atan2 = ufunc(_native.arctan2)
degrees = ufunc(_native.degrees)
radians = ufunc(_native.radians)
rad2deg = ufunc(_native.rad2deg)
deg2rad = ufunc(_native.deg2rad)

# Hyperbolic
sinh = ufunc(_native.sinh)
cosh = ufunc(_native.cosh)
tanh = ufunc(_native.tanh)
arcsinh = asinh = ufunc(_native.arcsinh)
arccosh = acosh = ufunc(_native.arccosh)
arctanh = atanh = ufunc(_native.arctanh)

# Special
erf = ufunc(_native.erf)
erfc = ufunc(_native.erfc)
erfcx = ufunc(_native.erfcx)
erfinv = ufunc(_native.erfinv)
erfcinv = ufunc(_native.erfcinv)
ndtr = ufunc(_native.ndtr)
log_ndtr = ufunc(_native.log_ndtr)
ndtri = ufunc(_native.ndtri)
gamma = ufunc(_native.gamma)
gammaln = ufunc(_native.gammaln)
digamma = ufunc(_native.digamma)
betaln = ufunc(_native.betaln)
expit = ufunc(_native.expit)
log_expit = ufunc(_native.log_expit)
logit = ufunc(_native.logit)
xlogy = ufunc(_native.xlogy)
xlog1py = ufunc(_native.xlog1py)
entr = ufunc(_native.entr)
j0 = ufunc(_native.j0)
j1 = ufunc(_native.j1)
i0 = ufunc(_native.i0)
i1 = ufunc(_native.i1)
sinc = ufunc(_native.sinc)

# Random
random_bits = ufunc(_native.random_bits)
random_uniform = ufunc(_native.random_uniform)
random_normal = ufunc(_native.random_normal)

# Complex
conjugate = conj = ufunc(_native.conjugate)
proj = ufunc(_native.proj)

# Rounding
floor = ufunc(_native.floor)
ceil = ufunc(_native.ceil)
trunc = ufunc(_native.trunc)
fix = ufunc(_native.fix)
rint = ufunc(_native.rint)
modf = ufunc(_native.modf)

# Floating
isnan = ufunc(_native.isnan)
isinf = ufunc(_native.isinf)
isfinite = ufunc(_native.isfinite)
signbit = ufunc(_native.signbit)
copysign = ufunc(_native.copysign)
frexp = ufunc(_native.frexp)
ldexp = ufunc(_native.ldexp)
nextafter = ufunc(_native.nextafter)
spacing = ufunc(_native.spacing)

# Comparison
equal = ufunc(_native.equal)
not_equal = ufunc(_native.not_equal)
less = ufunc(_native.less)
less_equal = ufunc(_native.less_equal)
greater = ufunc(_native.greater)
greater_equal = ufunc(_native.greater_equal)

# Selection
maximum = ufunc(_native.maximum)
minimum = ufunc(_native.minimum)
fmax = ufunc(_native.fmax)
fmin = ufunc(_native.fmin)

# Logical
logical_and = ufunc(_native.logical_and)
logical_or = ufunc(_native.logical_or)
logical_xor = ufunc(_native.logical_xor)
logical_not = ufunc(_native.logical_not)

# Bitwise
bitwise_and = ufunc(_native.bitwise_and)
bitwise_or = ufunc(_native.bitwise_or)
bitwise_xor = ufunc(_native.bitwise_xor)
invert = bitwise_invert = bitwise_not = ufunc(_native.invert)
left_shift = bitwise_left_shift = ufunc(_native.left_shift)
right_shift = bitwise_right_shift = ufunc(_native.right_shift)
bitwise_count = ufunc(_native.bitwise_count)
