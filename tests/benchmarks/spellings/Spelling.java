package spellings;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** One of the {@link Nests}, with its arithmetic as a share of the plain product's, or 0 if it is no product. */
final class Spelling {
    final Consumer<Nests> code;
    final double work;

    private Spelling(Consumer<Nests> code, double work) {
        this.code = code;
        this.work = work;
    }

    static Map<String, Spelling> all() {
        Map<String, Spelling> all = new LinkedHashMap<>();
        all.put("plain", new Spelling(Nests::plain, 1));
        all.put("row-per-item", new Spelling(Nests::rowPerItem, 1));
        all.put("ikj", new Spelling(Nests::ikj, 1));
        all.put("counted", new Spelling(Nests::counted, 1));
        all.put("gated", new Spelling(Nests::gated, 2));
        all.put("causal", new Spelling(Nests::causal, 0.5));
        all.put("nearest", new Spelling(Nests::nearest, 1.5));
        all.put("syr2k", new Spelling(Nests::rankUpdate, 2.5));
        all.put("quantised", new Spelling(Nests::quantised, 1));
        all.put("few-long-rows", new Spelling(Nests::fewLongRows, 0));
        all.put("ragged-rows", new Spelling(Nests::raggedRows, 0));
        return all;
    }
}
