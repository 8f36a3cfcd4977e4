import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Remapper;

/**
 * Copies a jar with {@code com.aparapi} moved to {@code com.amd.aparapi}, and adjusted so that sources of both the
 * 2014 generation and the last one compile against it. Usage: {@code Relocate FROM TO}.
 */
public final class Relocate {
    private static final String FROM = "com/aparapi/";
    private static final String TO = "com/amd/aparapi/";
    private static final String MODULE = "dev.kernlift";
    /** Older sources catch a subclass of it around {@code globalBarrier()}, and newer ones do not. */
    private static final String MADE_UNCHECKED = FROM + "internal/exception/AparapiException";
    private static final Set<String> MATHS_CLASSES = Set.of(FROM + "KernelMath", FROM + "KernelTrigonometry");
    private static final Set<String> MATHS_OF_2014 = Set.of("abs", "acos", "asin", "atan", "atan2", "ceil", "cos",
            "exp", "floor", "IEEEremainder", "log", "max", "min", "pow", "rint", "round", "rsqrt", "sin", "sqrt", "tan",
            "toDegrees", "toRadians");

    private Relocate() {
    }

    public static void main(String[] arguments) throws IOException {
        try (ZipFile from = new ZipFile(arguments[0]);
                ZipOutputStream to = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
            for (ZipEntry entry : Collections.list(from.entries())) {
                ZipEntry copy = new ZipEntry(move(entry.getName()));
                copy.setTime(entry.getTime());
                to.putNextEntry(copy);
                try (InputStream in = from.getInputStream(entry)) {
                    to.write(relocate(entry.getName(), in.readAllBytes()));
                }
            }
        }
    }

    private static byte[] relocate(String name, byte[] bytes) {
        if (name.endsWith(".pro")) {
            return moveText(new String(bytes, StandardCharsets.UTF_8)).getBytes(StandardCharsets.UTF_8);
        }
        return name.endsWith(".class") ? relocate(new ClassReader(bytes)) : bytes;
    }

    private static byte[] relocate(ClassReader reader) {
        String self = reader.getClassName();
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        ClassVisitor mover = new ClassRemapper(writer, new Remapper() {
            @Override
            public String map(String name) {
                boolean uncheck = MADE_UNCHECKED.equals(self) && "java/lang/Exception".equals(name);
                return uncheck ? "java/lang/RuntimeException" : move(name);
            }

            /** The names of properties and of classes that are loaded by name. */
            @Override
            public Object mapValue(Object value) {
                return value instanceof String ? moveText((String) value) : super.mapValue(value);
            }

            @Override
            public String mapPackageName(String name) {
                return move(name + "/").replaceFirst("/$", "");
            }

            @Override
            public String mapModuleName(String name) {
                return MODULE.equals(name) ? MODULE + ".amd" : name;
            }
        });
        reader.accept(MATHS_CLASSES.contains(self) ? new LaterMaths(self, mover) : mover, 0);
        return writer.toByteArray();
    }

    private static String moveText(String text) {
        return text.replace(FROM.replace('/', '.'), TO.replace('/', '.'));
    }

    private static String move(String name) {
        return name.startsWith(FROM) ? TO + name.substring(FROM.length()) : name;
    }

    /**
     * An older kernel may declare a private or static {@code tanh(float)}, which would clash with an inherited one. So
     * each later method becomes synthetic, which compiled programs link to and compilers do not see, and gains a twin
     * {@code tanh(float, Void...)}, which newer sources call with no change.
     */
    private static final class LaterMaths extends ClassVisitor {
        private final String owner;

        LaterMaths(String owner, ClassVisitor next) {
            super(Opcodes.ASM9, next);
            this.owner = owner;
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String generic, String[] thrown) {
            if ((access & Opcodes.ACC_PROTECTED) == 0 || MATHS_OF_2014.contains(name)) {
                return super.visitMethod(access, name, descriptor, generic, thrown);
            }
            int twinAccess = access | Opcodes.ACC_VARARGS;
            String twin = descriptor.replace(")", "[Ljava/lang/Void;)");
            var code = new GeneratorAdapter(
                    super.visitMethod(twinAccess, name, twin, null, null), twinAccess, name, twin);
            code.visitCode();
            code.loadThis();
            code.loadArgs(0, Type.getArgumentTypes(descriptor).length);
            code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, owner, name, descriptor, false);
            code.returnValue();
            code.endMethod();
            return super.visitMethod(access | Opcodes.ACC_SYNTHETIC, name, descriptor, generic, thrown);
        }
    }
}
