package dev.kernlift.internal.launch;

import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.upcall.AtomicTurn;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

/** OpenCL C that a user wrote, built for one device. It is freed when it is closed or collected. Calls take turns. */
public final class HandWrittenProgram implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    private final List<Entry> entries = new ArrayList<>();
    private final Cleaner.Cleanable release;
    private final boolean mayUseAtomics;
    private long handle;

    /** How an argument is passed, in the order of {@code binding::Argument::Kind}. */
    public enum Kind { SCALAR, LOCAL, INPUT, OUTPUT }

    /** What a driver says of one parameter of a kernel. All is empty where it keeps no such information. */
    public static final class Declaration {
        /** {@code global}, {@code constant}, {@code local}, or {@code private} for a scalar. */
        public final String space;
        /** Such as {@code float4*}. */
        public final String type;
        public final String name;

        Declaration(String space, String type, String name) {
            this.space = space;
            this.type = type;
            this.name = name;
        }

        @Override
        public String toString() {
            return type.isEmpty() ? "?" : (type.endsWith("*") ? "__" + space + " " : "") + type + " " + name;
        }
    }

    /** One kernel of the program. */
    public static final class Entry {
        public final String name;
        public final int maxGroupSize;
        public final List<Declaration> parameters;

        /** Takes the name, the limit, and then three texts for each parameter. */
        Entry(String... texts) {
            name = texts[0];
            maxGroupSize = (int) Math.min(Integer.MAX_VALUE, Long.parseLong(texts[1]));
            List<Declaration> declared = new ArrayList<>();
            for (int at = 2; at < texts.length; at += 3) {
                declared.add(new Declaration(texts[at], texts[at + 1], texts[at + 2]));
            }
            parameters = List.copyOf(declared);
        }
    }

    /** One argument of a call. */
    public static final class Argument {
        private final Kind kind;
        private final String name;
        private final long bytes;
        private final long bits;
        private final Object array;

        /**
         * Describes an argument.
         *
         * @param bytes the size of a scalar or of a local array
         * @param bits a scalar's value
         * @param array the primitive array of an input or an output, else null
         */
        public Argument(Kind kind, String name, long bytes, long bits, Object array) {
            this.kind = kind;
            this.name = name;
            this.bytes = bytes;
            this.bits = bits;
            this.array = array;
        }
    }

    /**
     * Builds the source.
     *
     * @param privateBytes what a work item's own arrays take at the least
     * @throws DiagnosticException if it does not build
     */
    public HandWrittenProgram(DeviceInfo device, String source, long privateBytes) {
        long built = build(device.index(), source, privateBytes);
        mayUseAtomics = source.contains("atom");
        handle = built;
        release = CLEANER.register(this, () -> free(built));
        for (String[] texts : describe(built)) {
            entries.add(new Entry(texts));
        }
    }

    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    /**
     * Runs one of {@link #entries} with exactly the launch's group size, and waits for it.
     *
     * @throws IllegalStateException if the program has been closed
     */
    public synchronized Outcome run(Entry entry, Launch launch, List<Argument> arguments) {
        if (handle == 0) {
            throw new IllegalStateException("cannot call " + entry.name + " after dispose()");
        }
        Outcome outcome = new Outcome();
        if (launch.isEmpty()) {
            return outcome;
        }
        String[] names = new String[arguments.size()];
        long[] words = new long[3 * names.length];
        Object[] arrays = new Object[names.length];
        for (int index = 0; index < names.length; index++) {
            Argument argument = arguments.get(index);
            names[index] = argument.name;
            arrays[index] = argument.array;
            words[3 * index] = argument.kind.ordinal();
            words[3 * index + 1] = argument.bytes;
            words[3 * index + 2] = argument.bits;
        }
        Object[] outputs = arguments.stream().filter(each -> mayUseAtomics && each.kind == Kind.OUTPUT)
                .map(each -> each.array).toArray();
        Object turn = AtomicTurn.take(outputs, true);
        try {
            run(handle, entries.indexOf(entry), launch.encode(null), names, words, arrays, outcome);
        } finally {
            AtomicTurn.end(turn);
            Reference.reachabilityFence(this);
        }
        return outcome;
    }

    @Override
    public synchronized void close() {
        handle = 0;
        release.clean();
    }

    private static native long build(int device, String source, long privateBytes);

    private static native String[][] describe(long program);

    private static native void run(
            long program, int entry, int[] request, String[] names, long[] words, Object[] arrays, Outcome outcome);

    private static native void free(long program);
}
