package dev.kernlift.fuzz;

import dev.kernlift.fuzz.subject.Subject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Runs a kernel's work items one after another as plain Java calls. None of Kernlift takes part. */
final class Oracle {
    private final Subject subject;
    private final Set<List<Object>> stored;
    private final List<Field> scalars = new ArrayList<>();
    private final Map<List<Integer>, Throwable> faults = new LinkedHashMap<>();
    private final Map<List<Integer>, Object[]> keptOverBarriers = new HashMap<>();

    private Oracle(Subject subject, Set<List<Object>> stored) {
        this.subject = subject;
        this.stored = stored;
        for (Field field : subject.getClass().getDeclaredFields()) {
            if (field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers())) {
                field.setAccessible(true);
                scalars.add(field);
            }
        }
    }

    /**
     * Gives the exception of each work item that threw one, by its three ids. Such an item takes no more steps.
     *
     * @param stored gets the name and value of each of the kernel's scalar fields, as each step has left it
     */
    static Map<List<Integer>, Throwable> run(Subject subject, Set<List<Object>> stored) {
        return run(subject, stored, Runnable::run);
    }

    /** The same, with each step of each item given to a runner. */
    static Map<List<Integer>, Throwable> run(Subject subject, Set<List<Object>> stored, Consumer<Runnable> runner) {
        Oracle oracle = new Oracle(subject, stored);
        Object[] initial = oracle.readScalars();
        Subject.forEachItem(subject, (step, x, y, z) -> oracle.step(step, List.of(x, y, z), initial, runner));
        oracle.writeScalars(initial);
        return oracle.faults;
    }

    /**
     * A field that a kernel stores to and never reads ends with the value of any one item. Where the kernel's is such a
     * value, this gives it the twin's.
     */
    static void settleResultFields(Subject kernel, Subject twin, Set<List<Object>> stored) {
        Oracle own = new Oracle(kernel, stored);
        Object[] values = own.readScalars();
        Object[] twins = new Oracle(twin, stored).readScalars();
        Arrays.setAll(values, i -> stored.contains(List.of(own.scalars.get(i).getName(), values[i])) ? twins[i]
                : values[i]);
        own.writeScalars(values);
    }

    /** A store to one of the kernel's own scalar fields is private to the work item. */
    private void step(int step, List<Integer> item, Object[] initial, Consumer<Runnable> runner) {
        if (faults.containsKey(item)) {
            return;
        }
        writeScalars(keptOverBarriers.getOrDefault(item, initial));
        try {
            runner.accept(() -> subject.item(step, item.get(0), item.get(1), item.get(2)));
        } catch (RuntimeException | AssertionError fault) {
            faults.put(item, fault);
        }
        Object[] left = readScalars();
        for (int i = 0; i < left.length; i++) {
            if (!left[i].equals(initial[i])) {
                stored.add(List.of(scalars.get(i).getName(), left[i]));
            }
        }
        if (subject.groupSize() > 0) {
            keptOverBarriers.put(item, left);
        }
    }

    private Object[] readScalars() {
        Object[] values = new Object[scalars.size()];
        Arrays.setAll(values, i -> Graphs.read(scalars.get(i), subject));
        return values;
    }

    private void writeScalars(Object[] values) {
        try {
            for (int i = 0; i < values.length; i++) {
                scalars.get(i).set(subject, values[i]);
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
