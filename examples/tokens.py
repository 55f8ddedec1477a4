"""Filter and shuffle the words of each sentence in Python's own language reference."""

import re
from pydoc_data.topics import topics

import numpy as np

import ndsift

text = " ".join(topics.values())
sentences = re.findall(r"(?<=\. )[A-Z][A-Za-z,\s]{30,}\.(?=\s)", text)
words = ndsift.asragged([re.findall(r"[a-z]+", sentence.lower()) for sentence in sentences])

vocabulary, ids, counts = np.unique(words.flat_values, return_inverse=True, return_counts=True)
tokens = words.with_flat_values(ids)
frequencies = ndsift.take(counts, tokens)

# Drop the twenty commonest words, and then the sentences that have little left.
informative = frequencies < np.sort(counts)[-20]
kept = tokens[informative][ndsift.count_nonzero(informative, axis=1) >= 4]
shuffled = ndsift.permuted(kept, axis=1, seed=42)
rarest = ndsift.argmin(ndsift.take(counts, kept), axis=1)

print(f"kept {len(kept.flat_values)} of {len(ids)} words, in {len(kept)} of {len(words)} sentences")
for row in ndsift.permutation(len(kept), seed=42)[:3]:
    print("\nfiltered:", *vocabulary[kept[row]])
    print("shuffled:", *vocabulary[shuffled[row]])
    print("rarest:  ", vocabulary[kept[row][rarest[row]]])
