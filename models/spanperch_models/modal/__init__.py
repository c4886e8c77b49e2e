"""Output-only modal analysis of any bridge, and change against a baseline (docs/modes.md).

`identify.identify_modes` runs the chain: `segments` turns passes into spectra and octave bands,
`ssi` or `fdd` proposes poles, `harmonics` and `evidence` sift them, and `joining` merges passes.
"""
