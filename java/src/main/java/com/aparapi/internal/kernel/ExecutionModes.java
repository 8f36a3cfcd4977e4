package com.aparapi.internal.kernel;

import com.aparapi.Config;
import com.aparapi.Kernel.EXECUTION_MODE;
import dev.kernlift.internal.chain.Log;
import dev.kernlift.internal.device.Devices;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** One kernel's execution mode, and the modes that follow it on failure. Safe for any number of threads. */
public final class ExecutionModes {
    private static final List<EXECUTION_MODE> INITIAL = parse(Config.executionMode);
    private static final List<EXECUTION_MODE> INITIAL_NEXT = INITIAL.subList(1, INITIAL.size());
    private static final List<EXECUTION_MODE> AUTO_ALONE = List.of(EXECUTION_MODE.AUTO);

    private EXECUTION_MODE mode = INITIAL.get(0);
    private List<EXECUTION_MODE> next = INITIAL_NEXT;
    private boolean fellBack;
    private volatile int changes;
    /** The answer of {@link #sequence}, or null since the last change. */
    private volatile List<EXECUTION_MODE> known;

    ExecutionModes() {
    }

    /** The mode. One that the property gave reads as {@code JTP} on a machine without OpenCL. */
    public synchronized EXECUTION_MODE current() {
        return isStranded() ? EXECUTION_MODE.JTP : mode;
    }

    public synchronized void set(EXECUTION_MODE newMode) {
        mode = Objects.requireNonNull(newMode, "the mode is null");
        fellBack = false;
        changes++;
        known = null;
    }

    public synchronized void setAlone(EXECUTION_MODE newMode) {
        set(newMode);
        next = List.of();
    }

    public synchronized void add(EXECUTION_MODE... modes) {
        List<EXECUTION_MODE> longer = new ArrayList<>(next);
        for (EXECUTION_MODE added : modes) {
            if (!longer.contains(added)) {
                longer.add(added);
            }
        }
        next = List.copyOf(longer);
        known = null;
    }

    public synchronized boolean hasNext() {
        return !next.isEmpty();
    }

    public synchronized void advance() {
        if (hasNext()) {
            set(next.get(0));
            next = next.subList(1, next.size());
        }
    }

    /** The modes to try. The last is a Java one, or {@code AUTO}, which has its own way to Java. */
    List<EXECUTION_MODE> sequence() {
        List<EXECUTION_MODE> sequence = known;
        return sequence != null ? sequence : findSequence();
    }

    /** Notes that an execute that started in one mode has ended in another. */
    synchronized void fallTo(EXECUTION_MODE reached) {
        mode = reached;
        fellBack = true;
        next = next.contains(reached) ? next.subList(next.indexOf(reached) + 1, next.size()) : List.of();
        known = null;
    }

    /** Whether the mode is the result of a failure rather than the program's choice. */
    synchronized boolean fellBack() {
        return fellBack;
    }

    /** Counts the program's changes of mode. */
    int changes() {
        return changes;
    }

    synchronized ExecutionModes copy() {
        ExecutionModes copy = new ExecutionModes();
        copy.mode = mode;
        copy.next = next;
        copy.fellBack = fellBack;
        // Each volatile store that is left out spares the thread pool's clones a fence.
        if (changes != 0) {
            copy.changes = changes;
        }
        return copy;
    }

    private synchronized List<EXECUTION_MODE> findSequence() {
        if (mode == EXECUTION_MODE.AUTO) {
            known = AUTO_ALONE;
            return AUTO_ALONE;
        }
        List<EXECUTION_MODE> candidates = new ArrayList<>(isStranded() ? List.of() : next);
        candidates.add(0, mode);
        candidates.add(EXECUTION_MODE.JTP);
        List<EXECUTION_MODE> sequence = new ArrayList<>();
        for (int index = 0; sequence.isEmpty() || sequence.get(sequence.size() - 1).isOpenCL(); index++) {
            if (!sequence.contains(candidates.get(index))) {
                sequence.add(candidates.get(index));
            }
        }
        known = sequence;
        return sequence;
    }

    private boolean isStranded() {
        return changes == 0 && mode.isOpenCL() && Devices.all().isEmpty();
    }

    private static List<EXECUTION_MODE> parse(String property) {
        List<EXECUTION_MODE> modes = new ArrayList<>();
        for (String term : property == null ? new String[0] : property.split(",")) {
            try {
                if (!term.isBlank()) {
                    modes.add(EXECUTION_MODE.valueOf(term.strip().toUpperCase(Locale.ROOT)));
                }
            } catch (IllegalArgumentException unknown) {
                Log.badProperty(Config.class.getPackageName() + ".executionMode", term.strip(),
                        "AUTO, GPU, ACC, CPU, JTP and SEQ, or a list of them");
            }
        }
        return modes.isEmpty() ? List.of(EXECUTION_MODE.AUTO) : List.copyOf(modes);
    }
}
