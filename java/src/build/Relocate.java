import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Copies a jar with {@code com.aparapi} moved to {@code com.amd.aparapi}. Usage: {@code Relocate FROM TO}. */
public final class Relocate {
    private static final String FROM = "com/aparapi/";
    private static final String TO = "com/amd/aparapi/";
    /**
     * Older sources catch one of its subclasses around {@code globalBarrier()}, and newer ones do not. Both compile
     * only if it is unchecked.
     */
    private static final String MADE_UNCHECKED = FROM + "internal/exception/AparapiException.class";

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
                    byte[] bytes = in.readAllBytes();
                    boolean isClass = entry.getName().endsWith(".class");
                    to.write(isClass ? relocate(bytes, entry.getName().equals(MADE_UNCHECKED)) : bytes);
                }
            }
        }
    }

    private static byte[] relocate(byte[] classFile, boolean makeUnchecked) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(classFile).accept(new ClassRemapper(writer, new Remapper() {
            @Override
            public String map(String name) {
                return makeUnchecked && "java/lang/Exception".equals(name) ? "java/lang/RuntimeException" : move(name);
            }
        }), 0);
        return writer.toByteArray();
    }

    private static String move(String name) {
        return name.startsWith(FROM) ? TO + name.substring(FROM.length()) : name;
    }
}
