package com.aparapi.opencl;

import com.aparapi.ProfileInfo;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;

/**
 * The parent of an interface whose methods launch hand-written OpenCL C kernels of the same names. Bind one with
 * {@code OpenCLDevice.bind}.
 *
 * <p>A method takes a {@link com.aparapi.Range} and then one annotated parameter for each of the kernel's. Each call
 * copies the arrays, blocks until the kernel is done, and returns the bound object. Nothing falls back to Java.
 *
 * @param <T> the interface itself
 */
public interface OpenCL<T> {
    String CL_KHR_FP64 = "cl_khr_fp64";
    String CL_KHR_SELECT_FPROUNDING_MODE = "cl_khr_select_fprounding_mode";
    String CL_KHR_GLOBAL_INT32_BASE_ATOMICS = "cl_khr_global_int32_base_atomics";
    String CL_KHR_GLOBAL_INT32_EXTENDED_ATOMICS = "cl_khr_global_int32_extended_atomics";
    String CL_KHR_LOCAL_INT32_BASE_ATOMICS = "cl_khr_local_int32_base_atomics";
    String CL_KHR_LOCAL_INT32_EXTENDED_ATOMICS = "cl_khr_local_int32_extended_atomics";
    String CL_KHR_INT64_BASE_ATOMICS = "cl_khr_int64_base_atomics";
    String CL_KHR_INT64_EXTENDED_ATOMICS = "cl_khr_int64_extended_atomics";
    String CL_KHR_3D_IMAGE_WRITES = "cl_khr_3d_image_writes";
    String CL_KHR_BYTE_ADDRESSABLE_SUPPORT = "cl_khr_byte_addressable_store";
    String CL_KHR_FP16 = "cl_khr_fp16";
    String CL_KHR_GL_SHARING = "cl_khr_gl_sharing";

    /** Gives the interface's program. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface Source {
        /** The OpenCL C. */
        String value();
    }

    /** Names the resource that holds the interface's program. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface Resource {
        /** Its path, as the interface's class loader knows it. */
        String value();
    }

    /** Gives one kernel's body. Its header is made from the method's parameters. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.METHOD)
    @interface Kernel {
        /** The statements, in OpenCL C. */
        String value();
    }

    /** Marks a scalar. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Arg {
        /** Its name in OpenCL C. */
        String value();
    }

    /** Marks an array that is copied to the device. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface GlobalReadOnly {
        /** Its name in OpenCL C. */
        String value();
    }

    /** Marks an array that is copied back. Elements that the kernel leaves alone keep their values. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface GlobalWriteOnly {
        /** Its name in OpenCL C. */
        String value();
    }

    /** Marks an array that is copied both ways. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface GlobalReadWrite {
        /** Its name in OpenCL C. */
        String value();
    }

    /** Marks an array that is copied to constant memory. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Constant {
        /** Its name in OpenCL C. */
        String value();
    }

    /** Marks an array of which each group has its own. Only its length is used. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Local {
        /** Its name in OpenCL C. */
        String value();
    }

    /** Has no effect. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Put {
    }

    /** Has no effect. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.PARAMETER)
    @interface Get {
    }

    /** Does nothing: each call copies its own arrays. */
    T put(boolean[] array);

    /** Does nothing: each call copies its own arrays. */
    T put(byte[] array);

    /** Does nothing: each call copies its own arrays. */
    T put(char[] array);

    /** Does nothing: each call copies its own arrays. */
    T put(short[] array);

    /** Does nothing: each call copies its own arrays. */
    T put(int[] array);

    /** Does nothing: each call copies its own arrays. */
    T put(float[] array);

    /** Does nothing: each call copies its own arrays. */
    T put(double[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(boolean[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(byte[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(char[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(short[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(int[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(float[] array);

    /** Does nothing: each call copies its own arrays. */
    T get(double[] array);

    /** Does nothing. */
    T begin();

    /** Does nothing. */
    T end();

    /** Frees the built program. A later call of a kernel throws {@link IllegalStateException}. */
    T dispose();

    /** The copies and the run of the last call; empty without the property {@code enableProfiling}. */
    List<ProfileInfo> getProfileInfo();
}
