"""Text to vectors by table lookup: words (`words_kernel`), texts (`text_kernel`), items (`items_kernel`)."""

from runtime.kernels import select_kernels

select_kernels(__path__)
