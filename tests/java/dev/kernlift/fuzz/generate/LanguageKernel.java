package dev.kernlift.fuzz.generate;

import java.util.ArrayList;
import java.util.List;

/** Writes a kernel of many bodies over one set of classes and fields. Each work item runs one of the bodies. */
final class LanguageKernel {
    static final int BODIES = 8;
    private static final int OPERATIONS = 45;

    private final World world;
    private final Dice dice;

    LanguageKernel(World world) {
        this.world = world;
        dice = world.dice;
    }

    /** The members of the class. */
    Code write() {
        declareData();
        declareClasses();
        List<Code> calls = new ArrayList<>();
        for (int i = 0; i < BODIES; i++) {
            Scope scope = new Scope(world, Type.Need.ITEM, OPERATIONS);
            scope.add("id", Type.INT, Scope.Access.CAPTURABLE);
            scope.add("x", Type.INT, Scope.Access.ASSIGNABLE);
            world.declare(Code.of("long body#(int id, int x) {\n#\n}", i,
                    Statements.methodBody(scope, Type.LONG, 3, 9)));
            calls.add(Code.of("case #: return body#(id, inputs[id]);", i, i).optional(Code.Role.PART));
        }
        boolean hasBarriers = world.has(Feature.BARRIERS) && dice.percent(30);
        return Code.of("""
                static final int WIDTH = #, HEIGHT = #, ITEMS = WIDTH * HEIGHT;
                int[] plan, inputs;
                long[] results;
                #
                long dispatch(int id) {
                switch (plan[id]) {
                #
                default: return 0;
                }
                }
                #
                public int rounds() { return 2; }
                public void prepare(int round) {
                plan = new int[ITEMS];
                Arrays.setAll(plan, i -> i % #);
                inputs = #;
                results = new long[ITEMS];
                #
                if (round == 1) {
                #
                }
                }
                public boolean skip(int x, int y, int z) { plan[y * WIDTH + x] = -1; return true; }""",
                hasBarriers ? 16 : dice.between(11, 17), dice.between(8, 11), Code.lines(world.members),
                Code.lines(calls), hasBarriers ? groupedRun() : plainRun(), BODIES,
                Containers.data(Type.INT, world.seed(), "ITEMS"), Code.lines(world.setUp), Code.lines(world.changes));
    }

    private Code plainRun() {
        return Code.of("""
                public void item(int step, int x, int y, int z) { results[y * WIDTH + x] = dispatch(y * WIDTH + x); }
                public void run() { item(0, getGlobalId(0), getGlobalId(1), 0); }
                public int[] sizes() { return new int[] {#}; }""", dice.oneOf("ITEMS", "ITEMS", "WIDTH, HEIGHT"));
    }

    /** The bodies run between barriers, and pass their results round the group through local memory. */
    private Code groupedRun() {
        String run = dice.percent(50)
                ? "for (int step = 0; step < 3; step++) {\nitem(step, x, 0, 0);\nlocalBarrier();\n}"
                : "item(0, x, 0, 0);\nlocalBarrier();\nitem(1, x, 0, 0);\nlocalBarrier();\nitem(2, x, 0, 0);";
        return Code.of("""
                long[] tile_$local$ = new long[2 * WIDTH];
                public void item(int step, int x, int y, int z) {
                long seen = step == 0 ? 0 : tile_$local$[(step & 1) * WIDTH + (x + #) % WIDTH];
                results[x] = results[x] * 31 + seen + (step == # ? dispatch(x) : x);
                tile_$local$[(~step & 1) * WIDTH + x % WIDTH] = results[x];
                }
                public void run() {
                int x = getGlobalId();
                #
                }
                public int[] sizes() { return new int[] {ITEMS}; }
                public int groupSize() { return WIDTH; }
                public int steps() { return 3; }""", dice.between(1, 15), dice.below(3), run);
    }

    private void declareData() {
        HostObjects host = new HostObjects(world);
        Containers containers = new Containers(world);
        Operators.offer(world);
        world.declare(Code.of("static final class Oops extends RuntimeException {\n"
                + "Oops(int code) { super(\"code \" + code); }\n}"));
        Type.PRIMITIVES.forEach(host::addInputs);
        host.addOutput();
        repeat(Feature.OWN_FIELDS, 2, host::addOwnField);
        containers.addPrimitiveArrays(dice.pick(Type.USUAL));
        repeat(Feature.STRINGS, 1, containers::addStrings);
        repeat(Feature.ATOMICS, 1, () -> {
            boolean wide = dice.percent(40);
            containers.addAtomics(wide ? Type.LONG : Type.INT, wide ? "AtomicLong" : "AtomicInteger");
        });
        repeat(Feature.BOXING, 2, () -> {
            Type type = dice.pick(Type.USUAL);
            String name = type == Type.INT ? "Integer" : type == Type.CHAR ? "Character"
                    : Character.toUpperCase(type.name.charAt(0)) + type.name.substring(1);
            containers.addBox(type, name);
        });
    }

    /** In a random order, since each can build only on those before it. */
    private void declareClasses() {
        Classes classes = new Classes(world);
        Functions functions = new Functions(world);
        HostObjects host = new HostObjects(world);
        List<Runnable> steps = new ArrayList<>(List.of(
                () -> repeat(Feature.RECORDS, 2, classes::addRecord),
                () -> repeat(Feature.ENUMS, 1, classes::addEnum),
                () -> repeat(Feature.INTERFACES, 1, classes::addInterface),
                () -> repeat(Feature.HELPERS, 1, classes::addHelper),
                () -> repeat(Feature.HOLDERS, 2, classes::addHolder),
                () -> repeat(Feature.LAMBDAS, 2, functions::addFunctionalType),
                () -> repeat(Feature.CALLS, 2, functions::addMethods),
                () -> repeat(Feature.CALLS, 1, functions::addTailRecursion),
                () -> repeat(Feature.HOST_OBJECTS, 1, dice.percent(50) ? host::addChain : classes::addInnerClass),
                () -> repeat(Feature.HOST_OBJECTS, 1, host::addObject)));
        while (!steps.isEmpty()) {
            steps.remove(dice.below(steps.size())).run();
        }
        repeat(Feature.OBJECT_ARRAYS, 1, new Containers(world)::addObjectArray);
        repeat(Feature.HOST_OBJECTS, 4, host::addObject);
        repeat(Feature.CALLS, 1, functions::addGenericMethod);
        repeat(Feature.CALLS, 2, functions::addMethods);
    }

    private void repeat(Feature feature, int most, Runnable action) {
        for (int count = world.has(feature) ? dice.between(1, most) : 0; count > 0; count--) {
            action.run();
        }
    }
}
