package dev.kernlift.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A fake driver's counters, in memory that it shares. A child JVM can use them while it runs, and its parent after. */
public final class FakeCounters {
    /** What the driver hands out. */
    public enum Kind { CONTEXT, QUEUE, BUFFER, PROGRAM, KERNEL, EVENT }

    /** Names the first fake driver's library in a child JVM. */
    static final String PROPERTY = "test.fakeDriver";

    // The layout of Counters in tests/fake_driver/ledger.h.
    private static final int CALLS = 0;
    private static final int FAIL_FIRST = 1;
    private static final int FAIL_LAST = 2;
    private static final int FAIL_STATUS = 3;
    private static final int FAILURES = 4;
    private static final int MISUSES = 5;
    private static final int LIVE = 6;

    private final Path library;
    private final LongBuffer slots;

    FakeCounters(Path library) {
        this.library = library;
        try (FileChannel file = FileChannel.open(Path.of(library + ".counters"), StandardOpenOption.CREATE,
                StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            slots = file.map(FileChannel.MapMode.READ_WRITE, 0, (long) Long.BYTES * (LIVE + Kind.values().length))
                    .order(ByteOrder.nativeOrder()).asLongBuffer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For use inside a child JVM: the counters of the first driver given to {@link ChildJvm#drivers}. */
    public static FakeCounters ofThisJvm() {
        return new FakeCounters(Path.of(System.getProperty(PROPERTY)));
    }

    /** Fails the nth call from now, counting from 1. */
    public void failCall(long nth, int status) {
        arm(calls() + nth, calls() + nth, status);
    }

    /** Fails the nth call from now and all after it, as on a lost device. */
    public void failFromCall(long nth, int status) {
        arm(calls() + nth, Long.MAX_VALUE, status);
    }

    public void stopFailing() {
        arm(0, 0, 0);
    }

    public long calls() {
        return slots.get(CALLS);
    }

    /** How many calls were made to fail. */
    public long failures() {
        return slots.get(FAILURES);
    }

    /** How many calls were made on an object that had been released. */
    public long misuses() {
        return slots.get(MISUSES);
    }

    /** How many objects are made and not yet released. */
    public long live(Kind kind) {
        return slots.get(LIVE + kind.ordinal());
    }

    /** The name of every call so far, followed by a space and its status where it was made to fail. */
    public List<String> log() {
        try {
            return Files.readAllLines(Path.of(library + ".calls"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void arm(long first, long last, int status) {
        slots.put(FAIL_STATUS, status).put(FAIL_FIRST, first).put(FAIL_LAST, last);
    }
}
