package dev.kernlift.internal.interpreter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Makes stack traces show the interpreted frames in the place of the interpreter's own. */
final class Traces {
    private static final List<String> PACKAGES =
            List.of("dev.kernlift.internal.interpreter.", "dev.kernlift.internal.batch.");

    private Traces() {
    }

    /** Corrects an exception, its causes and all that they suppressed, as far as they were made under this frame. */
    static void correct(Throwable thrown, Frame frame) {
        List<StackTraceElement> here = Arrays.asList(new Throwable().getStackTrace());
        int own = 0;
        while (own < here.size() && isOurs(here.get(own))) {
            own++;
        }
        correct(thrown, frame, here.subList(own, here.size()), Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    /** The innermost line of the program's own, such as {@code Heat.java:12}; or null. */
    static String placeIn(Frame top, Op op) {
        for (Frame frame = top; frame != null; frame = frame.caller) {
            StackTraceElement place = frame.routine.placeOf(frame == top ? op : frame.op);
            if (isShown(frame) && !frame.routine.owner.isOfJdk) {
                return place.getFileName() != null && place.getLineNumber() > 0
                        ? place.getFileName() + ":" + place.getLineNumber()
                        : place.getClassName() + "." + place.getMethodName();
            }
        }
        return null;
    }

    private static void correct(Throwable thrown, Frame top, List<StackTraceElement> outside, Set<Throwable> seen) {
        for (Throwable link = thrown; link != null && seen.add(link); link = link.getCause()) {
            for (Throwable suppressed : link.getSuppressed()) {
                correct(suppressed, top, outside, seen);
            }
            List<StackTraceElement> stack = Arrays.asList(link.getStackTrace());
            int end = stack.size() - outside.size();
            if (end <= 0 || !stack.subList(end, stack.size()).equals(outside) || !isOurs(stack.get(end - 1))) {
                continue;
            }
            while (end > 0 && isOurs(stack.get(end - 1))) {
                end--;
            }
            List<StackTraceElement> corrected = new ArrayList<>(stack.subList(0, end));
            for (Frame frame = top; frame != null; frame = frame.caller) {
                if (isShown(frame)) {
                    corrected.add(frame.place());
                }
            }
            corrected.addAll(outside);
            link.setStackTrace(corrected.toArray(new StackTraceElement[0]));
        }
    }

    private static boolean isShown(Frame frame) {
        return !frame.routine.owner.isHidden && frame.routine.owner.type != Start.class;
    }

    private static boolean isOurs(StackTraceElement frame) {
        for (String prefix : PACKAGES) {
            if (frame.getClassName().startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
