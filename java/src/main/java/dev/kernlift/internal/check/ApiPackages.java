package dev.kernlift.internal.check;

import com.aparapi.Kernel;
import dev.kernlift.internal.bytecode.ClassOutline;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The API under both of its package names, whichever of the two jars this is. Names have slashes. */
public final class ApiPackages {
    // Spelt so that the relocation which makes the second jar leaves them alone.
    private static final List<String> BOTH =
            List.of(String.join("/", "com", "aparapi", ""), String.join("/", "com", "amd", "aparapi", ""));
    private static final String OWN = Kernel.class.getPackageName().replace('.', '/') + "/";
    private static final String OTHER = BOTH.get(1 - BOTH.indexOf(OWN));

    private ApiPackages() {
    }

    public static boolean isKernel(String className) {
        return (OWN + "Kernel").equals(className) || (OTHER + "Kernel").equals(className);
    }

    /** The file of one of Kernlift's own classes, under either name; null for any other resource. */
    public static byte[] read(String resource) throws IOException {
        boolean isOther = resource.startsWith(OTHER);
        if (!isOther && !resource.startsWith(OWN) && !resource.startsWith("dev/kernlift/")) {
            return null;
        }
        String own = isOther ? OWN + resource.substring(OTHER.length()) : resource;
        try (InputStream in = Kernel.class.getResourceAsStream("/" + own)) {
            byte[] bytes = in == null ? null : in.readAllBytes();
            return bytes != null && isOther ? ClassOutline.replaceTexts(bytes, OWN, OTHER) : bytes;
        }
    }
}
