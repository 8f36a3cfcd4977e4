package dev.kernlift.fuzz.generate;

import dev.kernlift.fuzz.generate.Scope.Access;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a kernel whose groups work together in local memory, with barriers in loops and under branches that the whole
 * group takes. A work item keeps {@code p} and {@code q} from one part to the next. The last round has one bad index.
 */
final class GroupKernel {
    private static final int ROUNDS = 3;

    /** The same statements twice: as the device runs them, and as the host notes their order. */
    private record Flow(Code run, Code plan) {
        Flow then(Flow next) {
            return new Flow(Code.of("#\n#", run, next.run), Code.of("#\n#", plan, next.plan));
        }

        Flow under(String heading) {
            return new Flow(Code.of("# {\n#\n}", heading, run), Code.of("# {\n#\n}", heading, plan));
        }
    }

    private final World world;
    private final Dice dice;
    private final Type type;
    private final boolean mayFault;
    private final List<Code> parts = new ArrayList<>();
    private final List<Code> cases = new ArrayList<>();

    GroupKernel(World world) {
        this.world = world;
        dice = world.dice;
        type = dice.pick(List.of(Type.FLOAT, Type.FLOAT, Type.INT, Type.INT, Type.DOUBLE, Type.LONG));
        mayFault = dice.percent(50);
    }

    /** The members of the class. */
    Code write() {
        Operators.offer(world);
        Flow flow = part("0", Code.of("p = in[x];\nq = l;\ntile_$local$[l] = p;\ncounts_$local$[l] = 0;"), true)
                .then(sequence("1", 2))
                .then(part("0", Code.of(dice.oneOf("out[x] = p + q + tile_$local$[l] + counts_$local$[l];",
                        "if (l == 0) out[x / size] = tile_$local$[0] + p + q;",
                        "if (l < size / 2 && tile_$local$[l] > tile_$local$[l + size / 2]) out[x] = p;")),
                        dice.percent(20)));
        int size = dice.pick(List.of(16, 24, 50, 64, 100, 128, 256));
        return Code.of("""
                int size, items, limit;
                # p, q;
                #[] in, out, tile_$local$;
                int[] indices, counts_$local$;
                final List<int[]> plan = new ArrayList<>();
                #
                #
                public void run() {
                int x = getGlobalId(), l = getLocalId();
                #
                }
                public void run(int part, int s, int x, int l) {
                switch (part) {
                #
                }
                }
                public List<int[]> plan() { return plan; }
                public int[] sizes() { return new int[] {items}; }
                public int groupSize() { return size; }
                public int rounds() { return #; }
                public void prepare(int round) {
                size = round == 1 ? # : #;
                items = (Data.IS_SIMULATED ? 1 : 4096 / size) * size;
                limit = # + round;
                in = (#[]) Data.tame(#.class, #, items);
                out = new #[items];
                tile_$local$ = new #[size];
                counts_$local$ = new int[size];
                indices = Data.indices(#, items, size);
                if (round == #) indices[items / 3] = #;
                #
                plan.clear();
                #
                }""", type, type, Code.lines(world.members), Code.lines(parts), flow.run, Code.lines(cases), ROUNDS,
                dice.pick(List.of(size, 32, 7)), size, dice.between(0, 4), type, type, world.seed(), type, type,
                world.seed(), ROUNDS - 1, dice.oneOf("-1", "size"), Code.lines(world.setUp), flow.plan);
    }

    private Flow sequence(String counter, int depth) {
        Flow flow = statement(counter, depth);
        return dice.percent(45) ? flow.then(statement(counter, depth)) : flow;
    }

    private Flow statement(String counter, int depth) {
        String s = dice.name("s");
        return switch (dice.below(depth == 0 ? 5 : 10)) {
            case 0, 1 -> part(counter, block(scope(), true, 2), true);
            case 2 -> part(counter, block(scope(), true, 1), true)
                    .then(part(counter, block(scope(), false, 1), true));
            case 3 -> part(counter, block(scope(), false, 2), true);
            case 4 -> part(counter, Code.of("atomicAdd(counts_$local$, #, (int) p);", neighbour()), true);
            case 5 -> part(s, Code.of("if (l < s) tile_$local$[l] += tile_$local$[l + s];"), true)
                    .under("for (int S = size / 2; S > 0; S >>= 1)".replace("S", s));
            case 6 -> sequence(counter, depth - 1).under(dice.oneOf("if (limit > 2)", "if (" + counter + " % 2 == 1)"));
            default -> sequence(s, depth - 1).under(dice.oneOf("for (int S = 0; S < limit; S++)",
                    "for (int S = 1; S < size; S *= 4)", "for (int S = size / 2; S > 0; S /= 5)",
                    "for (int S = 1; S <= 8; S <<= 1)").replace("S", s));
        };
    }

    private Flow part(String counter, Code body, boolean endsAtBarrier) {
        int number = parts.size();
        parts.add(Code.of("void part#(int s, int x, int l) {\n#\n}", number, body));
        cases.add(Code.of("case # -> part#(s, x, l);", number, number));
        return new Flow(Code.of("part#(#, x, l);#", number, counter, endsAtBarrier ? "\nlocalBarrier();" : ""),
                Code.of("plan.add(new int[] {#, #});", number, counter));
    }

    private Scope scope() {
        Scope scope = new Scope(world, Type.Need.KERNEL, 12);
        for (String name : List.of("s", "l", "x")) {
            scope.add(name, Type.INT, Access.READ_ONLY);
        }
        for (String name : List.of("p", "q", "p", "q")) {
            scope.add(name, type, Access.READ_ONLY);
        }
        return scope;
    }

    /** A part either reads any of the tile, or uses only the work item's own element. So none races. */
    private Code block(Scope scope, boolean looksAround, int depth) {
        List<Code> lines = new ArrayList<>();
        for (int count = dice.between(1, 2); count > 0; count--) {
            lines.add(step(scope, looksAround, depth).optional(Code.Role.DETAIL));
        }
        return Code.lines(lines);
    }

    private Code step(Scope scope, boolean looksAround, int depth) {
        String k = dice.name("k");
        return switch (dice.below(depth == 0 ? 5 : 9)) {
            case 0 -> Code.of(dice.oneOf("p += #;", "q = p - #;"), Expressions.of(scope, type, 2));
            case 1, 2 -> looksAround
                    ? Code.of(dice.oneOf("p += tile_$local$[#];", "q -= counts_$local$[#];"), neighbour())
                    : Code.of(dice.oneOf("tile_$local$[l] = p + q;", "tile_$local$[l] += p;"));
            case 3, 4 -> Code.of(!looksAround ? "tile_$local$[l] -= in[x] + s;"
                    : dice.oneOf("if (l >= s) p += tile_$local$[l - s];", "if (l + s < size) q += tile_$local$[l + s];",
                            "for (int K = 0; K < size; K += 3) p += tile_$local$[K] * q;".replace("K", k)));
            case 5 -> Code.of("for (int # = 0; # < #; #++) {\n#\n}", k, k,
                    dice.oneOf("limit", "l % 3", "((int) q & 3)"), k, block(scope, looksAround, depth - 1));
            default -> Code.of("if (#) {\n#\n}#", dice.oneOf("l < s", "l % 2 == 0", "p > q", "s > 1", "l == 0",
                    "s > 2 || p < 0"), block(scope, looksAround, depth - 1), dice.oneOf("", "", " else return;"));
        };
    }

    private String neighbour() {
        return mayFault && dice.percent(50) ? "indices[x]" : dice.oneOf("(l + 1) % size", "size - 1 - l", "0", "l / 2");
    }
}
