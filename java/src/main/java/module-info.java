/** Runs plain Java kernels on OpenCL devices. Start at {@link com.aparapi.Kernel}. */
module dev.kernlift {
    requires java.logging;
    // Only com.aparapi.util.swing needs it.
    requires static java.desktop;
    requires static java.management;
    requires static jdk.jfr;

    exports com.aparapi;
    exports com.aparapi.annotation;
    exports com.aparapi.device;
    exports com.aparapi.exception;
    // Despite their names, programs written for Aparapi use these three.
    exports com.aparapi.internal.exception;
    exports com.aparapi.internal.kernel;
    exports com.aparapi.internal.opencl;
    exports com.aparapi.opencl;
    exports com.aparapi.util.swing;
    exports dev.kernlift;
}
