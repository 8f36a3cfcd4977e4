package dev.kernlift.internal.upcall;

import dev.kernlift.internal.base.NativeLibrary;
import dev.kernlift.internal.bytecode.LoadedCode;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.util.Set;

/**
 * The JDK's buffers and segments, each of which is a view of an array or of native memory. Segments are reached by
 * reflection, since this code must run on Java 11.
 */
public final class Views {
    /** Whether this JDK has segments and arenas, if only as a preview. */
    public static final boolean HAS_ARENAS = Runtime.version().feature() >= 21;

    private static final String SEGMENT = "java.lang.foreign.MemorySegment";
    /** The fields that lead from a view on the heap to its array. */
    private static final Set<String> TOWARDS_ARRAY = Set.of("hb", "bb", "base");

    private Views() {
    }

    public static boolean isView(Object object) {
        return object instanceof Buffer || isSegment(object);
    }

    /** Whether a variable of this type can hold nothing but views. */
    public static boolean isTypeOfViews(Class<?> type) {
        return Buffer.class.isAssignableFrom(type) || SEGMENT.equals(type.getName());
    }

    /** Needs: a view. */
    public static boolean isNative(Object view) {
        return view instanceof Buffer ? ((Buffer) view).isDirect() : !view.getClass().getName().contains("Heap");
    }

    /** Whether a view's arena keeps the thread from using it. */
    public static boolean isConfinedAgainst(Object view, Thread thread) {
        if (!HAS_ARENAS || !isNative(view)) {
            return false;
        }
        try {
            Class<?> type = Class.forName(SEGMENT);
            Object segment = view instanceof Buffer
                    ? type.getMethod("ofBuffer", Buffer.class).invoke(null, view) : view;
            return !(Boolean) type.getMethod("isAccessibleBy", Thread.class).invoke(segment, thread);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JDK's segments are not as specified", e);
        }
    }

    /** Throws {@code WrongThreadException} if the view's arena is confined to another thread. */
    public static void requireOwnThread(Object view) {
        if (!isConfinedAgainst(view, Thread.currentThread())) {
            return;
        }
        try {
            throw (RuntimeException) Class.forName("java.lang.WrongThreadException").getConstructor(String.class)
                    .newInstance("Attempted access outside owning thread");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this JDK's segments are not as specified", e);
        }
    }

    /** The array behind a view on the heap, even a read-only one. Null if there is none, or it cannot be had. */
    static Object arrayOf(Object view) {
        if (view instanceof Buffer && ((Buffer) view).hasArray()) {
            return ((Buffer) view).array();
        }
        for (Class<?> type = view.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : LoadedCode.fieldsOf(type)) {
                Object next = TOWARDS_ARRAY.contains(field.getName()) && LoadedCode.open(field)
                        ? Reach.read(field, view) : null;
                if (next != null) {
                    return next instanceof Buffer ? arrayOf(next) : next;
                }
            }
        }
        return null;
    }

    /** The first address of a native view, and the one past its last. Null if this thread cannot use it now. */
    static long[] extentOf(Object view) {
        return NativeLibrary.isLoaded() ? readExtent(view) : null;
    }

    private static boolean isSegment(Object object) {
        String name = object.getClass().getName();
        return HAS_ARENAS && name.startsWith("jdk.internal.foreign.") && name.contains("MemorySegmentImpl");
    }

    private static native long[] readExtent(Object view);
}
