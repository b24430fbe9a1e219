"""Widgets that select a scheme (a filter or an associator) and edit its options.

The entry point is `field.SchemeField`. It opens the `chooser`, the `configuration_dialog` and the
`property_dialog`, whose `form` has one of the `editors` for each option that the scheme declares.
"""
