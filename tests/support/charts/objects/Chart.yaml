apiVersion: v2
name: objects
description: Renders the text in its values, so that a test can put any object into a release.
version: 1.0.0
