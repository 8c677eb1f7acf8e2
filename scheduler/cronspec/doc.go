// Package cronspec gives the times at which a cron expression fires.
//
// The expression is matched against a zone's wall clock, and each matching
// reading fires at the first instant that the clock reaches it. So a time that
// daylight saving skips fires just after the gap, and a repeated one fires only
// the first time round. As in Vixie cron, it fires the second time too if the
// minute or the hour begins with a star.
package cronspec
