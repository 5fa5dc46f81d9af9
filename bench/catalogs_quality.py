"""Label search on real catalogs, with the defaults: `python -m bench.catalogs_quality DATA`.

The bundled coefficients were fitted on these catalogs, so each is searched with coefficients and cutoffs that
are fitted again without it.
"""

from collections import defaultdict
from statistics import fmean

import runtime
from bench.common import print_table, quality_arguments
from trainer.encoder.packing import as_encoder
from trainer.recipes.label_coefficients import all_sets, fit_meaning, listings_of, with_fit
from trainer.recipes.label_properties import generated_sets, is_right
from trainer.recipes.label_searches import UNRELATED, catalogs, some, unrelated_sets

PROPERTIES = {
    "start": "A shorter list is the start of a longer one",
    "switch off": "`hide X` finds Show X, if the menu has no reverse",
    "reverse": "Other words for one side of a pair find that side",
    "request": "A right answer stays right inside a request",
    "unfinished": "It stays right while a long last word lacks two letters",
    "whole word": "A whole word, singular or plural, comes first",
    "two typos": "Two words with a typo each find their label",
    UNRELATED: "Foods get no answer in apps' menus",
}


def starts_longer_lists(index, query):
    longest = index.search(query, 500)
    return all(index.search(query, limit) == longest[:limit] for limit in (1, 5, 10, 50))


def main():
    data, model = quality_arguments(__doc__).parse_args().data, runtime.load("labels")
    real, listings = list(catalogs(data)), list(listings_of(all_sets(data, model), model))
    rows, shares = [], defaultdict(list)
    for catalog in real:
        fitted = fit_meaning([listing for name, listing in listings if name != catalog.catalog])
        index = runtime.LabelIndex(catalog.items, as_encoder(with_fit(model, fitted)))
        unrelated = [one for one in unrelated_sets(real) if one.catalog == catalog.catalog]
        for one in *generated_sets(catalog, index), *unrelated:
            if one.kind in PROPERTIES:
                shares[one.kind].append(fmean(is_right(index, search) for search in one.searches))
        if searches := catalog.searches:
            right = [fmean(is_right(index, search, limit) for search in searches) for limit in (1, 5)]
            rows.append(
                [catalog.catalog, *right, fmean(not index.search(search.text) for search in searches)]
            )
            shares["start"].append(fmean(starts_longer_lists(index, one.text) for one in some(searches, 100)))
    means = [fmean(row[column] for row in rows) for column in (1, 2, 3)]
    print_table(["authors' keywords", "right first", "right in five", "empty"], [*rows, ["mean", *means]])
    print_table(
        ["property", "mean of catalogs"], [[text, fmean(shares[kind])] for kind, text in PROPERTIES.items()]
    )


if __name__ == "__main__":
    main()
