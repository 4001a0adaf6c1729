// Package transfer copies arrays and hierarchies between stores, changing their chunks,
// shards, codecs and version on the way, and turns v2 into v3 in place.
//
// [Copy], [Join], [Pyramid] and [Migrate] do a whole job. A [Plan] divides a copy into numbered tasks for
// many machines: each makes the same plan from the same source and [Options]; one calls
// [Plan.Begin], each calls [Plan.Run] for its [Plan.Share], and one calls [Plan.Publish].
// [WriteReferences] copies no chunk, but says where each lies.
//
// A copy has no metadata until it is published, so an unfinished one never opens. Until
// then its folder holds a journal, in keys that start with ".gozarr-copy". However a copy
// is divided, interrupted or budgeted, one build gives it the same bytes.
//
// This package imports no cloud SDK.
package transfer
