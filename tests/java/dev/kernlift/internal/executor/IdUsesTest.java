package dev.kernlift.internal.executor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.aparapi.Kernel;
import dev.kernlift.internal.bytecode.ClassOutline;
import dev.kernlift.internal.bytecode.Instruction;
import dev.kernlift.internal.bytecode.LoadedCode;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the thread pool reads from a kernel's bytecode. Each nested kernel is a case. */
class IdUsesTest {
    private final LoadedCode code = new LoadedCode();

    @Retention(RetentionPolicy.RUNTIME)
    @interface Expect {
        int inner() default 0;

        boolean shares() default false;
    }

    abstract static class Data extends Kernel {
        int n;
        int kept;
        int[] a;
        long[] wide;
        int[][] rows;
        Matrix matrix;
    }

    static final class Matrix {
        int columns;
        int[] cells;

        void set(int row, int column, int value) {
            cells[row * columns + column] = value;
        }
    }

    @Expect(inner = 1)
    static class LoopOutweighsStore extends Data {
        @Override
        public void run() {
            long sum = 0;
            for (int k = 0; k < n; k++) {
                sum += wide[getGlobalId(0) * n + k] * wide[k * n + getGlobalId(1)];
            }
            wide[getGlobalId(1) * n + getGlobalId(0)] += sum;
        }
    }

    @Expect(inner = 1)
    static class StoreOutweighsLoad extends Data {
        @Override
        public void run() {
            a[(getGlobalId(0) << 10) + getGlobalId(1)] = a[getGlobalId(1) * n + getGlobalId(0)];
        }
    }

    @Expect(inner = 1)
    static class ArrayOfRows extends Data {
        @Override
        public void run() {
            rows[getGlobalId(0)][min(getGlobalId(1), n)]++;
        }
    }

    @Expect(inner = 1)
    static class ThroughFieldAndObject extends Data {
        @Override
        public void run() {
            kept = getGlobalId(0);
            matrix.set(kept, getGlobalId(1), 1);
        }
    }

    @Expect(inner = 1)
    static class Channels extends Data {
        @Override
        public void run() {
            a[getGlobalId(0) * n + getGlobalId(1) * 3] = 1;
        }
    }

    @Expect(inner = 1)
    static class Recursive extends Data {
        void fill(int place, int depth) {
            a[place] = 1;
            if (depth > 0) {
                fill(place, depth - 1);
            }
        }

        @Override
        public void run() {
            fill(getGlobalId(0) * n + getGlobalId(1), n);
        }
    }

    @Expect(inner = 1)
    static class GlobalIdsByHand extends Data {
        @Override
        public void run() {
            int row = getGroupId(0) * getLocalSize(0) + getLocalId(0);
            int column = getLocalId(1) + 16 * getGroupId(1);
            if (row < n) {
                a[row * n + column] = 1;
            }
        }
    }

    @Expect
    static class LocalIdInValue extends Data {
        @Override
        public void run() {
            wide[getGlobalId()] = a[getLocalId()] + Math.abs(max(getLocalId(), 3L));
        }
    }

    @Expect(shares = true)
    static class Slot extends Data {
        @Override
        public void run() {
            wide[a[min(getLocalId(), n)] + 1]++;
        }
    }

    @Expect(inner = 1, shares = true)
    static class SlotIsARow extends Data {
        @Override
        public void run() {
            rows[getLocalId()][0]++;
        }
    }

    @Expect(shares = true)
    static class SlotInNextRound extends Data {
        @Override
        public void run() {
            for (int slot = 0; n > 0; slot = getLocalId()) {
                a[slot]++;
            }
        }
    }

    @Expect(shares = true)
    static class SlotOfAlternateGroups extends Data {
        @Override
        public void run() {
            a[getGroupId() % 2 * n + getLocalId()]++;
        }
    }

    @Expect(shares = true)
    static class GroupOnOnePath extends Data {
        @Override
        public void run() {
            a[(n > 0 ? getGroupId() * n : 0) + getLocalId()]++;
        }
    }

    @Expect(shares = true)
    static class Leader extends Data {
        @Override
        public void run() {
            if (getLocalId() == 0) {
                a[0]++;
            }
        }
    }

    @Expect
    static class LeaderOfItsGroup extends Data {
        @Override
        public void run() {
            for (int i = 0; getLocalId() == 0 && i < n; i++) {
                a[2 * getGroupId() + 1] += a[getGlobalId() + i];
            }
        }
    }

    @Expect
    static class EdgeOfItsGroup extends Data {
        @Override
        public void run() {
            a[getGlobalId()] = getLocalId() == 0 ? 1 : 2;
        }
    }

    @Expect(shares = true)
    static class LeaderOfAlternateGroups extends Data {
        @Override
        public void run() {
            if (getLocalId() == 0) {
                a[getGroupId() % 2]++;
            }
        }
    }

    @Expect(shares = true)
    static class LeaderOfALookedUpSlot extends Data {
        @Override
        public void run() {
            if (getLocalId() == 0) {
                wide[a[getGroupId()]]++;
            }
        }
    }

    @Expect(shares = true)
    static class LeaderInAPlane extends Data {
        @Override
        public void run() {
            if (getLocalId(0) + getLocalId(1) == 0) {
                a[getGroupId(0)]++;
            }
        }
    }

    @Expect(shares = true)
    static class LeaderThatCalls extends Data {
        void count() {
            a[0]++;
        }

        @Override
        public void run() {
            if (getLocalId() == 0) {
                count();
            }
        }
    }

    @Expect(shares = true)
    static class LeaderThatAssigns extends Data {
        @Override
        public void run() {
            if (getLocalId() == 0) {
                kept++;
            }
        }
    }

    @Expect(shares = true)
    static class LeaderByAGetter extends Data {
        boolean isLeader() {
            return getLocalId() == 0;
        }

        @Override
        public void run() {
            a[0] += isLeader() ? 1 : 0;
        }
    }

    @Expect(shares = true)
    static class InHandler extends Data {
        @Override
        public void run() {
            int slot = getLocalId();
            try {
                a[getGlobalId()] = 1;
            } catch (IndexOutOfBoundsException beyond) {
                wide[slot]++;
            }
        }
    }

    @Expect(shares = true)
    static class InField extends Data {
        @Override
        public void run() {
            kept = getLocalId();
        }
    }

    @Expect(shares = true)
    static class PassedOn extends Data {
        int count(int slot) {
            return a[slot]++;
        }

        @Override
        public void run() {
            count(getLocalId());
        }
    }

    @Expect(shares = true)
    static class FromLambda extends Data {
        @Override
        public void run() {
            IntSupplier slot = this::getLocalId;
            a[slot.getAsInt()]++;
        }
    }

    static Stream<Class<?>> kernels() {
        return Arrays.stream(IdUsesTest.class.getDeclaredClasses())
                .filter(type -> type.isAnnotationPresent(Expect.class));
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void idsAreFollowed(Class<?> kernel) {
        Expect expected = kernel.getAnnotation(Expect.class);
        Grid square = new Grid(new int[] {9, 9}, new int[] {1, 1});
        assertEquals(expected.inner(), IdUses.bestOrder(List.of(kernel, Data.class), code).suitedTo(square).inner());
        assertEquals(expected.shares(), IdUses.sharesByLocalId(List.of(kernel, Data.class), code));
    }

    @Test
    void aStoreByGlobalIdIsSeenEvenInAHelper() {
        class AlsoOutput extends PassedOn {
            void write(int index, int value) {
                wide[index] = value;
            }

            @Override
            public void run() {
                write(getGlobalId(), count(getLocalId()));
            }
        }
        assertTrue(IdUses.storesToSlotsOnly(List.of(PassedOn.class, Data.class), code));
        assertFalse(IdUses.storesToSlotsOnly(List.of(InHandler.class, Data.class), code));
        assertFalse(IdUses.storesToSlotsOnly(List.of(AlsoOutput.class, PassedOn.class, Data.class), code));
    }

    /** A wrong length or stack effect would make two paths disagree, or go beyond what the compiler allowed for. */
    @Test
    void instructionsAgreeWithTheCompilerOnTheStack() {
        int methods = 0;
        for (Class<?> type : List.of(BigDecimal.class, Pattern.class, Math.class, Arrays.class)) {
            ClassOutline outline = ClassOutline.of(type);
            for (byte[] attribute : outline.callersOf("<init>")) {
                ByteBuffer header = ByteBuffer.wrap(attribute);
                walk(outline, ByteBuffer.wrap(attribute, 8, header.getInt(4)).slice(), header.getChar(0));
                methods++;
            }
        }
        assertTrue(methods > 100, methods + " methods");
    }

    private static void walk(ClassOutline outline, ByteBuffer code, int deepest) {
        Map<Integer, Integer> depths = new HashMap<>(Map.of(0, 0));
        for (Deque<Integer> pending = new ArrayDeque<>(List.of(0)); !pending.isEmpty();) {
            int at = pending.pop();
            Instruction instruction = new Instruction(outline, code, at);
            int depth = depths.get(at) - instruction.pops() + instruction.pushes();
            assertTrue(depths.get(at) >= instruction.pops() && depth <= deepest, "opcode " + instruction.opcode);
            for (int next : instruction.successors()) {
                if (depths.putIfAbsent(next, depth) == null) {
                    pending.push(next);
                }
                assertEquals(depths.get(next), depth, "opcode " + instruction.opcode);
            }
        }
    }
}
