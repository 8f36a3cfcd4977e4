package com.aparapi.internal.opencl;

import com.aparapi.Config;
import com.aparapi.Range;
import com.aparapi.device.OpenCLDevice;
import com.aparapi.internal.kernel.KernelAccess;
import com.aparapi.internal.kernel.Reports;
import com.aparapi.opencl.OpenCL;
import dev.kernlift.Diagnostic;
import dev.kernlift.Execution;
import dev.kernlift.KernliftException;
import dev.kernlift.internal.base.DiagnosticException;
import dev.kernlift.internal.chain.Step;
import dev.kernlift.internal.device.DeviceInfo;
import dev.kernlift.internal.executor.Grid;
import dev.kernlift.internal.launch.DeviceEvent;
import dev.kernlift.internal.launch.HandWrittenProgram;
import dev.kernlift.internal.launch.HandWrittenProgram.Entry;
import dev.kernlift.internal.launch.Launch;
import dev.kernlift.internal.launch.Outcome;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Stands behind a bound interface, and launches the kernel that each of its methods names. */
public final class Binder implements InvocationHandler {
    private final Class<?> bound;
    private final OpenCLDevice view;
    private final DeviceInfo device;
    private final HandWrittenProgram program;
    private final Map<Method, BoundMethod> methods = new HashMap<>();
    private final Map<Method, Entry> entries = new HashMap<>();
    private volatile List<DeviceEvent> events = List.of();

    private Binder(Class<?> bound, OpenCLDevice view, String source) {
        this.bound = bound;
        this.view = view;
        device = DeviceViews.infoOf(view);
        if (device == null) {
            throw new DiagnosticException(DeviceViews.unknown(view));
        }
        List<BoundMethod> launchers = launchers(bound);
        String text = ProgramText.of(bound, launchers, source);
        if (Config.enableShowGeneratedOpenCL) {
            System.out.println(text);
        }
        program = new HandWrittenProgram(device, text, PrivateArrays.largestIn(text));
        for (BoundMethod launcher : launchers) {
            methods.put(launcher.method(), launcher);
            entries.put(launcher.method(), launcher.match(program.entries()));
        }
    }

    /** Binds to a source, or with null to the one that the interface's annotations give. */
    public static <T> T bind(OpenCLDevice view, Class<T> bound, String source) {
        return bindTo(view, bound, () -> source);
    }

    /** Binds to the source in a stream. */
    public static <T> T bind(OpenCLDevice view, Class<T> bound, InputStream source) {
        return bindTo(view, bound, () -> ProgramText.read(source, "the stream given for " + bound.getSimpleName()));
    }

    private static <T> T bindTo(OpenCLDevice view, Class<T> bound, Supplier<String> source) {
        if (!bound.isInterface()) {
            throw new IllegalArgumentException(bound.getName() + " is not an interface");
        }
        try {
            Binder binder = new Binder(bound, view, source.get());
            return bound.cast(Proxy.newProxyInstance(bound.getClassLoader(), new Class<?>[] {bound}, binder));
        } catch (DiagnosticException e) {
            String summary = bound.getName() + " could not be bound";
            throw failure(summary, DeviceViews.infoOf(view), e.diagnostics(), List.of());
        }
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] values) throws Throwable {
        if (methods.containsKey(method)) {
            launch(method, values);
            return proxy;
        }
        if (method.isDefault()) {
            Class<?> owner = method.getDeclaringClass();
            Binder.class.getModule().addReads(owner.getModule());
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).unreflectSpecial(method, owner)
                    .asFixedArity().bindTo(proxy).invokeWithArguments(values);
        }
        switch (method.getName()) {
            case "equals":
                return proxy == values[0];
            case "hashCode":
                return System.identityHashCode(proxy);
            case "toString":
                return bound.getName() + " on " + device.name();
            case "getProfileInfo":
                return Reports.profileInfo(events);
            case "dispose":
                program.close();
                return proxy;
            default:
                return proxy;
        }
    }

    private void launch(Method method, Object... values) {
        Range range = (Range) values[0];
        Grid grid = KernelAccess.gridOf(range);
        Entry entry = entries.get(method);
        int[] local = grid.localSizes();
        if (range.isLocalIsDerived()) {
            shrink(local, entry.maxGroupSize, device.maxGroupExtent());
        }
        Launch launch = new Launch(grid.globalSizes(), local).sharedMemory(view.isSharedMemory())
                .profiled(Config.enableProfiling);
        Outcome outcome = program.run(entry, launch, methods.get(method).arguments(values));
        events = outcome.events();
        if (outcome.status() != Outcome.Status.DONE) {
            throw failure(bound.getName() + "." + entry.name + " failed on the range " + range + "; its kernel allows "
                    + "groups of " + entry.maxGroupSize, device, outcome.diagnostics(), outcome.lostArrays());
        }
    }

    /** Divides derived local sizes until the built kernel allows them. */
    private static void shrink(int[] local, int groupLimit, int[] extentLimits) {
        long room = groupLimit;
        for (int dimension = 0; dimension < local.length; dimension++) {
            int size = (int) Math.min(local[dimension], Math.max(1, Math.min(room, extentLimits[dimension])));
            while (local[dimension] % size != 0) {
                size--;
            }
            local[dimension] = size;
            room /= size;
        }
    }

    /** In a fixed order, so that equal interfaces give equal source. */
    private static List<BoundMethod> launchers(Class<?> bound) {
        Method[] all = bound.getMethods();
        Arrays.sort(all, Comparator.comparing(Method::toString));
        List<BoundMethod> launchers = new ArrayList<>();
        for (Method method : all) {
            if (Modifier.isAbstract(method.getModifiers()) && !declares(OpenCL.class, method)
                    && !declares(Object.class, method)) {
                launchers.add(new BoundMethod(method, bound));
            }
        }
        return launchers;
    }

    private static boolean declares(Class<?> type, Method method) {
        return Arrays.stream(type.getMethods()).anyMatch(own -> own.getName().equals(method.getName())
                && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
    }

    private static KernliftException failure(
            String summary, DeviceInfo device, List<Diagnostic> reasons, List<String> lost) {
        Execution record = device == null ? new Execution(List.of(), reasons)
                : new Execution(List.of(Step.on(device).attempt(false, reasons)), List.of());
        return new KernliftException(summary, record, lost);
    }
}
