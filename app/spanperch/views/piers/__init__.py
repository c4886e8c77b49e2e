"""Views that belong to the pier method."""

from spanperch.views.piers.encoded_images import EncodedImagesView

__all__ = ["EncodedImagesView"]
