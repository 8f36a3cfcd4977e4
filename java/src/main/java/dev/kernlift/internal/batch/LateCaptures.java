package dev.kernlift.internal.batch;

import dev.kernlift.internal.bytecode.ClassWriter;
import dev.kernlift.internal.bytecode.Member;
import dev.kernlift.internal.bytecode.Opcodes;
import dev.kernlift.internal.interpreter.LambdaSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;

/**
 * Makes the class that stands in for a lambda some of whose captures only the device knows. It is the lambda's own
 * class, but for asking a {@link DoubleSupplier} for each of those. Only the translator ever runs it. It is named as a
 * lambda of the same class is, so that the translator hides its frames, names its captures and heeds {@code FastMath}.
 */
final class LateCaptures {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Member GET = new Member("java/util/function/DoubleSupplier", "getAsDouble", "()D");

    private final LambdaSite site;
    /** A bit for each capture. */
    private final long late;
    private final String name;
    private final ClassWriter writer = new ClassWriter();

    /** The constructors that one site has had made. */
    private static final class Known {
        private final long late;
        private final MethodHandle constructor;
        private final Known earlier;

        Known(long late, MethodHandle constructor, Known earlier) {
            this.late = late;
            this.constructor = constructor;
            this.earlier = earlier;
        }
    }

    private LateCaptures(LambdaSite site, long late) {
        this.site = site;
        this.late = late;
        name = site.body().owner + "$$Lambda$Late" + COUNT.incrementAndGet();
    }

    /** The constructor, which takes the captures with a supplier for each late one; null if there can be none. */
    static MethodHandle constructorFor(LambdaSite site, long late) {
        for (Known known = (Known) site.derived; known != null; known = known.earlier) {
            if (known.late == late) {
                return known.constructor;
            }
        }
        // If threads race, a class is made twice, which does no harm.
        MethodHandle constructor = isPlain(site) ? new LateCaptures(site, late).define() : null;
        site.derived = new Known(late, constructor, (Known) site.derived);
        return constructor;
    }

    /** Whether the body is a method of the site's own class that takes the captures and the indices as they are. */
    private static boolean isPlain(LambdaSite site) {
        Class<?> owner = site.lookup().lookupClass();
        MethodType captures = site.bodyKind() == MethodHandleInfo.REF_invokeStatic
                ? site.type() : site.type().dropParameterTypes(0, 1);
        String start = captures.toMethodDescriptorString();
        String expected = start.substring(0, start.indexOf(')')) + site.interfaceMethod().descriptor.substring(1);
        return !owner.isInterface() && nameOf(owner).equals(site.body().owner)
                && expected.equals(site.body().descriptor);
    }

    private MethodHandle define() {
        MethodType constructor = site.type().changeReturnType(void.class);
        for (int index = 0; index < constructor.parameterCount(); index++) {
            writer.addField(new Member(name, "arg$" + (index + 1), descriptorOf(constructor.parameterType(index))));
        }
        for (int index = 0; index < constructor.parameterCount(); index++) {
            if (isLate(index)) {
                constructor = constructor.changeParameterType(index, DoubleSupplier.class);
                writer.addField(fieldOf(index));
            }
        }
        writeConstructor(constructor);
        writeMethod();
        try {
            MethodHandles.Lookup lookup = site.lookup();
            Class<?> defined = lookup.defineClass(writer.finish(name, nameOf(site.type().returnType())));
            return lookup.findConstructor(defined, constructor)
                    .asSpreader(Object[].class, constructor.parameterCount())
                    .asType(MethodType.methodType(Object.class, Object[].class));
        } catch (ReflectiveOperationException | LinkageError | SecurityException refused) {
            return null;
        }
    }

    private void writeConstructor(MethodType type) {
        ClassWriter.Code code = writer.newCode().load("L", 0)
                .add(Opcodes.INVOKESPECIAL, new Member("java/lang/Object", "<init>", "()V"));
        int slot = 1;
        for (int index = 0; index < type.parameterCount(); index++) {
            Member field = fieldOf(index);
            code.load("L", 0).load(field.descriptor, slot).add(Opcodes.PUTFIELD, field);
            slot += field.valueSlots();
        }
        writer.addMethod(new Member(name, "<init>", type.toMethodDescriptorString()), code.end("V"));
    }

    private void writeMethod() {
        ClassWriter.Code code = writer.newCode();
        for (int index = 0; index < site.type().parameterCount(); index++) {
            code.load("L", 0).add(Opcodes.GETFIELD, fieldOf(index));
            if (isLate(index)) {
                code.add(Opcodes.INVOKEINTERFACE, GET);
                code.add(site.type().parameterType(index) == float.class ? Opcodes.D2F : Opcodes.NOP);
            }
        }
        Member method = site.interfaceMethod();
        int slot = 1;
        for (char letter : method.descriptor.substring(1, method.descriptor.indexOf(')')).toCharArray()) {
            code.load(String.valueOf(letter), slot);
            slot += letter == 'J' || letter == 'D' ? 2 : 1;
        }
        boolean isStatic = site.bodyKind() == MethodHandleInfo.REF_invokeStatic;
        code.add(isStatic ? Opcodes.INVOKESTATIC : Opcodes.INVOKEVIRTUAL, site.body());
        writer.addMethod(method, code.end(method.descriptor.substring(method.descriptor.indexOf(')') + 1)));
    }

    private boolean isLate(int capture) {
        return capture < Long.SIZE && (late >> capture & 1) != 0;
    }

    private Member fieldOf(int capture) {
        return isLate(capture) ? new Member(name, "late" + (capture + 1), descriptorOf(DoubleSupplier.class))
                : new Member(name, "arg$" + (capture + 1), descriptorOf(site.type().parameterType(capture)));
    }

    private static String descriptorOf(Class<?> type) {
        return MethodType.methodType(type).toMethodDescriptorString().substring(2);
    }

    private static String nameOf(Class<?> type) {
        return type.getName().replace('.', '/');
    }
}
