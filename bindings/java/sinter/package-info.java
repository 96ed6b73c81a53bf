/**
 * NumPy's arrays, recorded lazily and fused into OpenCL kernels.
 *
 * <p>Begin with {@link sinter.Array}, {@link sinter.Sinter} and {@link sinter.Scope}.
 */
package sinter;
