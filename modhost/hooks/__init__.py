"""Hook specs on pluggy, hooks by object identity, dispatch and async batches."""
