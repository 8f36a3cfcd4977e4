package dev.kernlift.internal.check;

import dev.kernlift.internal.bytecode.ClassOutline;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A class file in a folder or jar that is being checked. Its bytes are read again when they are needed. */
final class FoundClass {
    /** One more than the translator takes, so that it refuses a larger file without all of it being read. */
    private static final int MOST_BYTES = (64 << 20) + 1;

    interface Opener {
        InputStream open() throws IOException;
    }

    /** The file, as the user would name it. */
    final String place;
    /** With slashes; null if the file is damaged. */
    final String name;
    final String superName;
    final boolean isAbstract;
    final boolean asksForIds;
    final boolean namesParallel;
    private final Opener opener;

    FoundClass(String place, Opener opener) throws IOException {
        this.place = place;
        this.opener = opener;
        ClassOutline outline = ClassOutline.of(read());
        name = outline == null ? null : outline.className();
        superName = name == null ? null : outline.superName();
        isAbstract = name != null && outline.isAbstract();
        asksForIds = name != null && outline.mentionsAny(List.of("getGlobalId"));
        namesParallel = name != null
                && outline.mentionsAny(List.of("dev/kernlift/Parallel", "dev/kernlift/OnDevices"));
    }

    byte[] read() throws IOException {
        try (InputStream in = opener.open()) {
            return in.readNBytes(MOST_BYTES);
        }
    }

    /** The part of {@link #place} before its package's folders; null if the file is not in such folders. */
    String root() {
        String end = name + ".class";
        return ("/" + place.replace('\\', '/')).endsWith("/" + end) ? place.substring(0, place.length() - end.length())
                : null;
    }
}
