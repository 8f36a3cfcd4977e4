package com.aparapi.internal.opencl;

import com.aparapi.opencl.OpenCL;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.DiagnosticException;
import dev.kernlift.internal.chain.Codes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Finds the OpenCL C for a bound interface. Where there is none, that is a {@link DiagnosticException}. */
final class ProgramText {
    private static final String DOUBLES = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";

    private ProgramText() {
    }

    /** The text given, else the interface's own, else its methods'. A byte order mark is dropped. */
    static String of(Class<?> bound, List<BoundMethod> methods, String given) {
        String text = given != null ? given : annotated(bound, methods);
        text = text.startsWith("\uFEFF") ? text.substring(1) : text;
        if (text.isBlank()) {
            throw missing(bound.getSimpleName() + " has no OpenCL C");
        }
        return text;
    }

    /** Reads UTF-8 to its end, and closes the stream. */
    static String read(InputStream source, String description) {
        if (source == null) {
            throw missing(description + " does not exist");
        }
        try (source) {
            return new String(source.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw missing(description + " cannot be read: " + e);
        }
    }

    private static String annotated(Class<?> bound, List<BoundMethod> methods) {
        OpenCL.Source source = bound.getAnnotation(OpenCL.Source.class);
        if (source != null) {
            return source.value();
        }
        OpenCL.Resource resource = bound.getAnnotation(OpenCL.Resource.class);
        if (resource != null) {
            String path = resource.value().strip();
            InputStream stream = bound.getResourceAsStream(path.startsWith("/") ? path : "/" + path);
            return read(stream, "the resource \"" + path + "\" of " + bound.getSimpleName());
        }
        StringBuilder kernels = new StringBuilder();
        for (BoundMethod method : methods) {
            kernels.append(method.source());
        }
        return kernels.length() == 0 ? "" : DOUBLES + kernels;
    }

    private static DiagnosticException missing(String cause) {
        return new DiagnosticException(new Diagnostic(Codes.NO_SOURCE, Diagnostic.Stage.BUILD, cause,
                "Pass the source to bind, or give the interface a @Source, or a @Resource with a path from the root "
                        + "of the class path (a module must open its package), or give each method a @Kernel."));
    }
}
