package com.aparapi.internal.opencl;

import com.aparapi.Range;
import com.aparapi.opencl.OpenCL;
import dev.kernlift.Diagnostic;
import dev.kernlift.internal.base.DiagnosticException;
import dev.kernlift.internal.chain.Codes;
import dev.kernlift.internal.launch.HandWrittenProgram.Argument;
import dev.kernlift.internal.launch.HandWrittenProgram.Entry;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A method that launches the kernel of its name. Whatever does not fit is a {@link DiagnosticException}. */
final class BoundMethod {
    private final Method method;
    private final List<BoundParameter> parameters = new ArrayList<>();

    BoundMethod(Method method, Class<?> bound) {
        this.method = method;
        Parameter[] declared = method.getParameters();
        if (declared.length == 0 || declared[0].getType() != Range.class) {
            throw malformed("its first parameter is not a Range");
        }
        if (method.getReturnType() != void.class && !method.getReturnType().isAssignableFrom(bound)) {
            throw malformed("it returns " + method.getReturnType().getSimpleName());
        }
        for (int index = 1; index < declared.length; index++) {
            BoundParameter parameter = BoundParameter.of(declared[index]);
            if (parameter == null) {
                throw malformed("its parameter " + (index + 1) + ", of type "
                        + declared[index].getType().getSimpleName() + ", has no annotation");
            }
            if (parameter.fault() != null) {
                throw malformed("its parameter " + parameter.name() + " " + parameter.fault());
            }
            parameters.add(parameter);
        }
    }

    Method method() {
        return method;
    }

    /** The kernel that its {@code @Kernel} annotation spells, or nothing. */
    String source() {
        OpenCL.Kernel body = method.getAnnotation(OpenCL.Kernel.class);
        return body == null ? "" : "__kernel void " + method.getName() + "(" + declarations() + ") {\n"
                + body.value() + "\n}\n";
    }

    /** Finds its kernel, and checks each argument against it. They go by position, not by name. */
    Entry match(List<Entry> entries) {
        Entry entry = entries.stream().filter(each -> each.name.equals(method.getName())).findFirst().orElse(null);
        if (entry == null) {
            String names = entries.stream().map(each -> each.name).sorted().collect(Collectors.joining(", "));
            throw failure(Codes.NO_SUCH_KERNEL, "has no kernel of its name; the program has "
                    + (names.isEmpty() ? "no kernels" : names), "Rename the method or the __kernel function.");
        }
        int shared = Math.min(parameters.size(), entry.parameters.size());
        for (int index = 0; index < shared; index++) {
            if (!parameters.get(index).suits(entry.parameters.get(index))) {
                throw mismatch(entry, "passes " + parameters.get(index).declaration() + " where the kernel takes "
                        + entry.parameters.get(index));
            }
        }
        if (parameters.size() > shared) {
            throw mismatch(entry, "passes " + parameters.get(shared).declaration() + ", which the kernel lacks");
        }
        if (entry.parameters.size() > shared) {
            throw mismatch(entry, "passes nothing for the kernel's " + entry.parameters.get(shared));
        }
        return entry;
    }

    /** The values of a call after its range. */
    List<Argument> arguments(Object... values) {
        List<Argument> arguments = new ArrayList<>();
        for (int index = 0; index < parameters.size(); index++) {
            arguments.add(parameters.get(index).argument(values[index + 1]));
        }
        return arguments;
    }

    private String declarations() {
        return parameters.stream().map(BoundParameter::declaration).collect(Collectors.joining(", "));
    }

    private DiagnosticException malformed(String why) {
        return failure(Codes.BAD_INTERFACE, "cannot launch a kernel: " + why,
                "Take a Range first, return void or the interface, and name every other parameter: a byte, short, "
                        + "char, int, long, float or double with @Arg; an array of those with @GlobalReadOnly, "
                        + "@GlobalWriteOnly, @GlobalReadWrite, @Constant or @Local.");
    }

    private DiagnosticException mismatch(Entry entry, String why) {
        String taken = entry.parameters.stream().map(Object::toString).collect(Collectors.joining(", "));
        return failure(Codes.ARGUMENT_MISMATCH, why,
                "Make the two lists agree. The method passes (" + declarations() + "), and the kernel takes (" + taken
                        + ").");
    }

    private DiagnosticException failure(int code, String what, String remedy) {
        return new DiagnosticException(new Diagnostic(code, Diagnostic.Stage.BUILD,
                method.getDeclaringClass().getSimpleName() + "." + method.getName() + " " + what, remedy));
    }
}
