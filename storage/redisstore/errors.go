package redisstore

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/redis/go-redis/v9"

	"nightjar/storage"
)

// ErrRights says that the Redis user may not do something that the store needs.
var ErrRights = errors.New("the Redis user lacks a right")

// rights are all that the store needs, in the words of ACL SETUSER.
const rights = "~nightjar:* &nightjar:* +@read +@write +@scripting +@pubsub +@connection +info +bgrewriteaof"

// denial matches a refusal of a command, and each version's words for one within a script.
var denial = regexp.MustCompile(`NOPERM|ACL failure|user executing the script`)

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case redis.HasErrorPrefix(err, "WRONGTYPE"):
		return fmt.Errorf("%w: %w", storage.ErrDamaged, err)
	case denial.MatchString(err.Error()):
		return fmt.Errorf("%w (%w). Give it these: %s", ErrRights, err, rights)
	}
	return err
}
