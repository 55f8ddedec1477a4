"""The engine for torch tensors through which a gradient must flow."""
